import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { packageRoot } from "../common/paths.ts";

export type LocalDatabase = Awaited<ReturnType<Miniflare["getD1Database"]>>;

export const MIGRATIONS_TABLE =
  "create table if not exists d1_migrations (id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)";

/** The package's migrations, in the order that they apply. */
export function readMigrations(): { name: string; statements: string[] }[] {
  const folder = join(packageRoot(), "migrations");
  return readdirSync(folder)
    .filter((file) => file.endsWith(".sql"))
    .sort()
    .map((name) => ({ name, statements: readFileSync(join(folder, name), "utf8").split("--> statement-breakpoint") }));
}

/** Applies the migrations that the database lacks, each whole or not at all, keeping wrangler's record of them. */
export async function migrate(db: LocalDatabase): Promise<void> {
  await db.exec(MIGRATIONS_TABLE);
  const applied = (await db.prepare("select name from d1_migrations").raw<[string]>()).flat();
  for (const { name, statements } of readMigrations().filter(({ name }) => !applied.includes(name))) {
    await db.batch([
      ...statements.map((statement) => db.prepare(statement)),
      db.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}
