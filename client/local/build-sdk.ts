import { build } from "esbuild";

/** Bundles the client and its integrations, which both packages export. */
export async function buildSdk(root: string, outdir: string): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: {
      sdk: "client/sdk/index.ts",
      ai: "client/sdk/frameworks/ai.ts",
      "openai-agents": "client/sdk/frameworks/openai-agents.ts",
    },
    outdir,
    bundle: true,
    format: "esm",
    target: "es2024",
    platform: "neutral",
    packages: "external",
    logLevel: "warning",
  });
}
