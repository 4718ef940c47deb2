import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { musterHome } from "../common/paths.ts";
import { UserError } from "../common/user-error.ts";
import { Wrangler } from "./wrangler.ts";

const SCRIPT = "wrangler/bin/wrangler.js";
const VERSION = manifest.devDependencies.wrangler.replace("^", "");

function download(say: (line: string) => void): string {
  const folder = join(musterHome(), "tools", `wrangler-${VERSION}`);
  const complete = join(folder, "complete");
  if (!existsSync(complete)) {
    say(`Installing wrangler ${VERSION} into ${folder}`);
    const args = ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", `wrangler@${VERSION}`];
    if (spawnSync("npm", args, { stdio: ["ignore", 2, 2] }).status !== 0)
      throw new UserError("npm could not install wrangler, which a deploy needs. It is safe to run this again.");
    writeFileSync(complete, "");
  }
  return join(folder, "node_modules", SCRIPT);
}

/** The wrangler beside this package, as in a clone. It is large, so an installed package gets it at its first deploy. */
export function findWrangler(say: (line: string) => void): Wrangler {
  const folders = createRequire(import.meta.url).resolve.paths("wrangler") ?? [];
  return new Wrangler(folders.map((folder) => join(folder, SCRIPT)).find(existsSync) ?? download(say));
}
