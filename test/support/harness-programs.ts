import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const MANIFEST = join(import.meta.dirname, "..", "harnesses", "programs");

/** One folder for each lockfile, outside the repository, since the three programs are most of a gigabyte. */
function cacheFolder() {
  const hash = createHash("sha256").update(readFileSync(join(MANIFEST, "package-lock.json")));
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache, "muster", "test-harnesses", hash.digest("hex").slice(0, 12));
}

/** The folder that holds `claude`, `codex` and `opencode`, once they are installed. */
export const harnessBin = join(cacheFolder(), "node_modules", ".bin");

/** Installs the pinned programs if they are missing. The folder appears whole or not at all. */
export function installHarnesses() {
  const folder = cacheFolder();
  if (existsSync(folder)) return;
  mkdirSync(join(folder, ".."), { recursive: true });
  const partial = mkdtempSync(`${folder}-`);
  try {
    cpSync(MANIFEST, partial, { recursive: true });
    execFileSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: partial, stdio: "inherit" });
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

/**
 * Whether tests can drive the real programs. TEST_HARNESSES=1 installs them, and so does CI, where nothing may be skipped.
 *
 * @example describe.skipIf(!hasHarnesses())("with Claude Code", …)
 */
export function hasHarnesses() {
  if (process.env.TEST_HARNESSES === "1" || process.env.CI === "true") installHarnesses();
  if (existsSync(harnessBin)) return true;
  console.warn("Skipping the tests that drive Claude Code, Codex and OpenCode. TEST_HARNESSES=1 installs them.");
  return false;
}
