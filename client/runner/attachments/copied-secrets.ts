import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { noteSecretFiles } from "../../common/secrets.ts";
import type { Repository } from "../../git/repository.ts";

/** Secrets are settings and keys. A copied data set or build is not searched for, line by line, in every entry. */
const COPIED = { fileBytes: 64 * 1024, totalBytes: 256 * 1024 };

/** The text of the small files among the copied ones, the smallest first. */
function copiedTexts(paths: string[]): string[] {
  const files = paths
    .filter((path) => existsSync(path))
    .flatMap((path) =>
      statSync(path).isDirectory()
        ? readdirSync(path, { recursive: true }).map((name) => join(path, String(name)))
        : path,
    )
    .map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }))
    .flatMap(({ path, stats }) => (stats?.isFile() && stats.size <= COPIED.fileBytes ? { path, size: stats.size } : []))
    .sort((one, other) => one.size - other.size);
  let room = COPIED.totalBytes;
  return files
    .filter(({ size }) => {
      room -= size;
      return room >= 0;
    })
    .map(({ path }) => readFileSync(path, "utf8"))
    .filter((text) => !text.includes("\0"));
}

/** Keeps what `copy` brings into each checkout out of all that goes to the board. */
export function noteCopiedFiles({ root, copy }: Repository): void {
  noteSecretFiles(copiedTexts(copy.map((path) => join(root, path))));
}
