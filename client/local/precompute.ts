import { build, type Plugin } from "esbuild";

/** An esbuild plugin that runs the modules whose paths match, and bundles the JSON that they export in their place. */
export function precompute(filter: RegExp): Plugin {
  return {
    name: "precompute",
    setup(bundler) {
      bundler.onLoad({ filter }, async ({ path }) => {
        const { outputFiles } = await build({
          entryPoints: [path],
          bundle: true,
          format: "esm",
          platform: "node",
          write: false,
        });
        const values = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0]?.text ?? "")}`);
        const exported = Object.entries(values).map(
          ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
        );
        return { contents: exported.join("\n") };
      });
    },
  };
}
