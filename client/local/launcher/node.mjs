import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";

/** @param {string} version Such as `v22.19.0`. */
export function isRecentEnough(version) {
  const [major = 0, minor = 0] = version.replace(/^v/, "").split(".").map(Number);
  // Node 23's SQLite has no full-text search, which the build needs.
  return major > 23 || (major === 22 && minor >= 19);
}

/** @param {string} binary */
function works(binary) {
  return existsSync(binary) && isRecentEnough(spawnSync(binary, ["--version"], { encoding: "utf8" }).stdout ?? "");
}

/** The Node binaries that nvm, fnm, Volta, asdf, mise, nodenv and n have installed, newest first. */
function managedBinaries() {
  const { env } = process;
  const home = homedir();
  const data = env.XDG_DATA_HOME || join(home, ".local/share");
  const folders = [
    join(env.NVM_DIR || join(home, ".nvm"), "versions/node"),
    join(env.FNM_DIR || join(data, "fnm"), "node-versions"),
    join(home, "Library/Application Support/fnm/node-versions"),
    join(env.VOLTA_HOME || join(home, ".volta"), "tools/image/node"),
    join(env.ASDF_DATA_DIR || join(home, ".asdf"), "installs/nodejs"),
    join(env.MISE_DATA_DIR || join(data, "mise"), "installs/node"),
    join(env.NODENV_ROOT || join(home, ".nodenv"), "versions"),
    join(env.N_PREFIX || "/usr/local", "n/versions/node"),
  ];
  return folders.filter(existsSync).flatMap((folder) =>
    readdirSync(folder)
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .flatMap((version) => [join(folder, version, "bin/node"), join(folder, version, "installation/bin/node")]),
  );
}

/** @param {string} question With nobody at a terminal, the answer is no. */
function agrees(question) {
  if (!isatty(0) || !isatty(2)) return false;
  process.stderr.write(`${question} [y/N] `);
  const answer = Buffer.alloc(256);
  return /^y/i.test(answer.toString("utf8", 0, readSync(0, answer)));
}

/**
 * @param {boolean} ask
 * @returns {string | undefined}
 */
function fromCondaForge(ask) {
  const prefix = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "muster", "node24");
  const binary = join(prefix, "bin/node");
  if (works(binary)) return binary;
  if (spawnSync("micromamba", ["--version"]).status !== 0) return undefined;
  if (ask && !agrees("Muster needs a newer Node. Download Node 24 from conda-forge?")) return undefined;
  console.error(`Node ${process.version} is too old. Getting Node 24 from conda-forge into ${prefix}.`);
  spawnSync("micromamba", ["create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "nodejs=24"], {
    stdio: ["ignore", 2, 2],
  });
  return works(binary) ? binary : undefined;
}

/** @returns {string} The path of a Node that can run the project. Without one, it says what to install and exits. */
export function requireNode({ askToDownload = false } = {}) {
  const node = isRecentEnough(process.version)
    ? process.execPath
    : (managedBinaries().find(works) ?? fromCondaForge(askToDownload));
  if (node) return node;
  console.error(
    `Muster needs Node 22.19 or later, but not 23, and this is ${process.version}: install Node 24 from https://nodejs.org.`,
  );
  process.exit(1);
}
