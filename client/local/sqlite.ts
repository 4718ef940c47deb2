import type { DatabaseSync } from "node:sqlite";

/** Node 22 warns, as it loads the module, that SQLite is experimental. A user can do nothing about that. */
export function openSqlite(path: string): DatabaseSync {
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  try {
    return new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path);
  } finally {
    process.emitWarning = emitWarning;
  }
}
