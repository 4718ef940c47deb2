import { join } from "node:path";
import type { SQLInputValue } from "node:sqlite";
import { MIGRATIONS_TABLE, readMigrations } from "./migrate.ts";
import { runModule } from "./precompute.ts";
import { openSqlite } from "./sqlite.ts";

type Statement = [sql: string, params: SQLInputValue[]];

interface Rehearsal {
  gatherCast: (db: object) => Promise<object>;
  rehearse: (db: object, cast: object) => Promise<void>;
}

/** Runs worker/rehearsal.ts on an empty board, and returns the JSON of what its database answered. */
export async function recordRehearsal(root: string): Promise<string> {
  const sqlite = openSqlite(":memory:");
  sqlite.exec(MIGRATIONS_TABLE);
  for (const { name, statements } of readMigrations()) {
    for (const statement of statements) sqlite.exec(statement);
    sqlite.prepare("insert into d1_migrations (name) values (?)").run(name);
  }

  // A migration dates the admin by the clock, which would make each build differ.
  sqlite.exec("update agents set createdAt = 0");

  const batches: object[][][] = [];
  const db = {
    prepare: (sql: string) => ({ bind: (...params: SQLInputValue[]): Statement => [sql, params] }),
    async batch(statements: Statement[]) {
      const rows = statements.map(([sql, params]) => sqlite.prepare(sql).all(...params));
      // The Worker decodes rows in place.
      batches.push(structuredClone(rows));
      return rows.map((results) => ({ results, meta: {} }));
    },
  };
  const { gatherCast, rehearse } = (await runModule(join(root, "worker/rehearsal.ts"))) as unknown as Rehearsal;
  const cast = await gatherCast(db);
  batches.length = 0;
  await rehearse(db, cast);
  sqlite.close();
  return JSON.stringify(batches);
}
