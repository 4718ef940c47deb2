import { globSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { packageRoot } from "../common/paths.ts";
import { buildConsole } from "./build-console.ts";
import { buildSdk } from "./build-sdk.ts";
import { precompute } from "./precompute.ts";
import { recordRehearsal } from "./record-rehearsal.ts";

const root = packageRoot();
const common: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  target: "es2024",
  logLevel: "warning",
};

// The console keeps its own stamp, since it takes longest and changes least.
for (const path of globSync("dist/{*,.stamp}", { cwd: root })) {
  if (basename(path) !== "console") rmSync(join(root, path), { recursive: true, force: true });
}
await Promise.all([
  buildConsole(root),
  buildSdk(root, "dist"),
  build({
    ...common,
    entryPoints: ["worker/index.ts"],
    outfile: "dist/worker.js",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", "node:*"],
    plugins: [precompute(/transport[\\/]descriptions\.ts$/)],
    define: { RECORDING_JSON: JSON.stringify(await recordRehearsal(root)) },
    // Less to parse as an isolate starts. Names stay, for stack traces.
    minifyWhitespace: true,
  }),
  build({
    ...common,
    entryPoints: { muster: "client/cli/main.ts" },
    outdir: "dist/cli",
    platform: "node",
    packages: "external",
    splitting: true,
  }),
  build({
    ...common,
    entryPoints: ["client/hooks/main.ts"],
    outfile: "dist/cli/hook.cjs",
    platform: "node",
    format: "cjs",
    external: ["undici"],
    define: { "import.meta.dirname": "__dirname" },
  }),
]);
