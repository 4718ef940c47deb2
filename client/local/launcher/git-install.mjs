import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

/**
 * To install from git, npm runs a second install in a scratch clone. Under --global, that one links the global package to
 * the clone. npm would then unpack through the link, delete the clone and report success, so this puts a folder back.
 * package.json bundles one dependency, since npm then waits for this package before it unpacks the others into it.
 *
 * @param {string} root
 */
export function unlinkScratchClone(root) {
  const { npm_config_global: global, npm_config_global_prefix: prefix = "", npm_package_name: name = "" } = process.env;
  if (global !== "true" || !basename(root).startsWith("git-clone")) return;
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
