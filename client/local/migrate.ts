import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { packageRoot } from "../common/paths.ts";

export type LocalDatabase = Awaited<ReturnType<Miniflare["getD1Database"]>>;

export const MIGRATIONS_TABLE =
  "create table if not exists d1_migrations (id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)";

/** Applies the migrations that the database lacks, each whole or not at all, keeping wrangler's record of them. */
export async function migrate(db: LocalDatabase): Promise<void> {
  const folder = join(packageRoot(), "migrations");
  await db.exec(MIGRATIONS_TABLE);
  const applied = (await db.prepare("select name from d1_migrations").raw<[string]>()).flat();
  for (const name of readdirSync(folder)
    .filter((file) => file.endsWith(".sql") && !applied.includes(file))
    .sort()) {
    const statements = readFileSync(join(folder, name), "utf8").split("--> statement-breakpoint");
    await db.batch([
      ...statements.map((statement) => db.prepare(statement)),
      db.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}
