import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { packageRoot } from "../../client/common/paths.ts";
import { migrate } from "../../client/local/migrate.ts";
import { COMPATIBILITY } from "../../client/local/server.ts";

/** Many short histories find more than one long one, and replay sooner. */
export const OPERATIONS_PER_SEED = 2_500;

/** Makes functions return at once, in the bundle alone. It fails if one has been renamed or moved. */
function gut(cuts) {
  const cut = (source, { file, name, returns = "undefined" }) => {
    const opening = new RegExp(`function ${name}\\b[^]*?\\{\\n`);
    if (!opening.test(source)) throw new Error(`${file} has no function ${name} to take out.`);
    return source.replace(opening, `$&return ${returns};\n`);
  };
  return {
    name: "gut",
    setup: ({ onLoad }) =>
      onLoad({ filter: /worker.*\.ts$/ }, async ({ path }) => {
        const here = cuts.filter(({ file }) => join(packageRoot(), file) === path);
        return here.length > 0 ? { loader: "ts", contents: here.reduce(cut, await readFile(path, "utf8")) } : undefined;
      }),
  };
}

/** The board's operations and the simulation, as one Worker. */
export async function bundle(mutant) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "simulation.ts")],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", "node:*"],
    plugins: mutant ? [gut(mutant.cuts)] : [],
  });
  return outputFiles[0].text;
}

/** Runs one seed on a new workerd and an empty D1. `only` names the one promise to watch. */
export async function simulate(contents, { seed, operations, only }) {
  const config = {
    name: "simulation",
    ...COMPATIBILITY,
    manifest: { mainModule: "main.js", modulesRoot: "/", modules: { "main.js": { type: "esm", contents } } },
    env: { DB: { type: "d1", id: "simulation" } },
  };
  const miniflare = new Miniflare({ host: "127.0.0.1", cf: false, logRequests: false, workers: [{ config }] });
  try {
    await migrate(await miniflare.getD1Database("DB"));
    const body = JSON.stringify({ seed, operations, only });
    const response = await miniflare.dispatchFetch("http://simulation/", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return await response.json();
  } finally {
    await miniflare.dispose();
  }
}

export function describeFailure({ seed, failure }, operations) {
  const { promise, detail, taskId, trace } = failure;
  return [
    ...trace,
    `Broken: ${promise}. ${taskId ? `Task ${taskId}: ` : ""}${detail}`,
    `Replay: npm run simulate -- --seed ${seed} --operations ${operations}`,
  ].join("\n");
}
