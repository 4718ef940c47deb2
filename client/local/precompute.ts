import { basename } from "node:path";
import { build, type Plugin } from "esbuild";

/** Runs one of the Worker's modules here, and returns its exports. */
export async function runModule(path: string): Promise<Record<string, unknown>> {
  const { outputFiles } = await build({
    entryPoints: [path],
    bundle: true,
    format: "esm",
    platform: "node",
    conditions: ["workerd", "worker"],
    // Or each line of a stack trace would hold the whole bundle.
    footer: { js: `//# sourceURL=${basename(path)}` },
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0]?.text ?? "")}`);
}

/** An esbuild plugin that runs the modules whose paths match, and bundles the JSON that they export in their place. */
export function precompute(filter: RegExp): Plugin {
  return {
    name: "precompute",
    setup(bundler) {
      bundler.onLoad({ filter }, async ({ path }) => {
        const exported = Object.entries(await runModule(path)).map(
          ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
        );
        return { contents: exported.join("\n") };
      });
    },
  };
}
