import { existsSync, mkdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import which from "which";
import { musterHome, packageRoot } from "../paths.ts";
import { runningBoards } from "../running.ts";

/** Where each package manager keeps what it downloads, below the home folder. Never its settings or programs. */
const CACHES: Record<string, string[]> = {
  npm: [".npm"],
  pnpm: [".local/share/pnpm/store", ".local/state/pnpm", ".pnpm-store"],
  yarn: [".yarn/berry"],
  bun: [".bun/install/cache"],
  cargo: [".cargo/registry", ".cargo/git"],
  go: ["go/pkg"],
  mvn: [".m2/repository", ".m2/wrapper"],
  java: ["caches", "wrapper", "daemon", "native", "jdks", "workers", ".tmp"].map((name) => `.gradle/${name}`),
  dotnet: [".nuget/packages", ".local/share/NuGet"],
  bundle: [".bundle/cache", ".gem"],
  composer: [".composer/cache"],
  mix: [".hex"],
  dart: [".pub-cache"],
  uv: [".local/share/uv/python"],
};
/** Variables that move such a cache. */
const CACHE_VARIABLES =
  /^(npm_config_(cache|store_dir)|(PIP|UV|POETRY|COMPOSER|BUN_INSTALL)_CACHE_DIR|YARN_CACHE_FOLDER|GO(MOD)?CACHE|NUGET_PACKAGES|S?CCACHE_DIR)$/i;

function cacheHome(): string {
  return process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
}

/** The caches of this machine's package managers. Missing ones are made, since only what exists can be opened up. */
export function packageCaches(): string[] {
  const own = Object.entries(CACHES).flatMap(([program, folders]) =>
    which.sync(program, { nothrow: true }) ? folders.map((folder) => join(homedir(), folder)) : [],
  );
  const moved = Object.entries(process.env).flatMap(([name, value]) =>
    value && CACHE_VARIABLES.test(name) ? value : [],
  );
  const mac = process.platform === "darwin" ? ["Library/Caches", "Library/pnpm/store"] : [];
  return [cacheHome(), ...own, ...moved, ...mac.map((folder) => join(homedir(), folder))].filter((folder) => {
    try {
      mkdirSync(folder, { recursive: true });
      return true;
    } catch {
      // Then it could not be written outside the sandbox either.
      return false;
    }
  });
}

/** Muster and its Node. Either may lie in a cache, as with `npx`, and both run outside the sandbox. */
export function ownPrograms(): string[] {
  const root = packageRoot();
  const installed = basename(dirname(root)) === "node_modules" ? dirname(root) : root;
  return [installed, process.execPath, join(cacheHome(), "muster")].filter(existsSync);
}

/** The board's tokens and data, the Cloudflare login that reaches a deployed board, and sockets that run commands outside. */
export function secretPlaces(): string[] {
  const home = homedir();
  const { XDG_CONFIG_HOME = join(home, ".config"), XDG_RUNTIME_DIR, TMUX_TMPDIR = "/tmp" } = process.env;
  const uid = process.getuid?.();
  return [
    musterHome(),
    join(home, ".local/state/muster"),
    ...runningBoards().flatMap(({ dataDir }) => dataDir ?? []),
    ...[home, XDG_CONFIG_HOME, join(home, "Library/Preferences")].map((folder) => join(folder, ".wrangler")),
    join(packageRoot(), ".dev.vars"),
    ...["/run/docker.sock", join(home, ".docker/run"), join(home, ".docker/desktop")],
    ...["bus", "systemd", "docker.sock", "podman"].map((name) => join(XDG_RUNTIME_DIR ?? `/run/user/${uid}`, name)),
    ...[TMUX_TMPDIR, tmpdir()].map((folder) => join(folder, `tmux-${uid}`)),
  ]
    .map((path) => resolve(path))
    .filter(existsSync);
}
