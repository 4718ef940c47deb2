import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => (name === "node_modules" || name === "dist" ? [] : filesUnder(join(path, name))));
}

/**
 * Runs `make` unless the stamp says that it has already run on these very inputs.
 *
 * @param {string} stamp
 * @param {string[]} inputs Files and folders.
 * @param {() => Promise<void>} make
 */
export async function whenStale(stamp, inputs, make) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(filesUnder)) hash.update(readFileSync(file)).update("\0");
  const digest = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  await make();
  writeFileSync(stamp, digest);
}

/**
 * @param {string} root
 * @param {() => Promise<void>} build
 */
export function buildWhenStale(root, build) {
  const inputs = ["package.json", "package-lock.json", "migrations", "worker", "client"].map((path) =>
    join(root, path),
  );
  return whenStale(join(root, "dist/.stamp"), inputs, build);
}
