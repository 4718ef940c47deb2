// Writes test/fixtures/format-2/, or the folder that is named. With --seal it also records the migrations' checksums, after which the fixture
// stands for boards in the field: those migrations may not change, and this script refuses to run.
//
//   node client/local/launcher/main.mjs test/support/make-fixture.ts [FOLDER] [--seal]
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SQLiteSyncDialect } from "drizzle-orm/sqlite-core";
import { packageRoot } from "../../client/common/paths.ts";
import { readIfPresent } from "../../client/common/private-files.ts";
import { EXPORTED_TABLES } from "../../worker/store/backup/exported-tables.ts";
import { rowsOf } from "../../worker/store/query.ts";
import { tasks } from "../../worker/store/schema/tasks.ts";
import { indexWrites } from "../../worker/store/tasks/search.ts";
import { exportText } from "./exports.ts";
import { fillBoard, viewBoard } from "./rich-board.ts";
import { scriptedBoard } from "./scripted-board.ts";

const name = process.argv.slice(2).find((word) => word !== "--seal") ?? "format-2";
const folder = join(packageRoot(), "test/fixtures", name);
if (JSON.parse(readIfPresent(join(folder, "expected.json")) ?? "{}").sealed)
  throw new Error("The fixture is sealed. Make the migration or the restore pass it instead.");

async function inserts(db, table) {
  const columns = (await db.prepare(`select name from pragma_table_info('${table}')`).raw()).flat();
  const quoted = columns.map((name) => `"${name}"`);
  const rows = await db.prepare(`select ${quoted.map((name) => `quote(${name})`)} from ${table} order by rowid`).raw();
  if (rows.length === 0) throw new Error(`${table} has no rows: add some in test/support/rich-board.ts.`);
  return [`DELETE FROM ${table};`, ...rows.map((row) => `INSERT INTO ${table} (${quoted}) VALUES (${row});`)];
}

/** The search tables keep no text to read back, so the dump holds the statements that filled them. */
async function searchInserts(db) {
  const { results } = await db.prepare("select * from tasks").all();
  return indexWrites(rowsOf(tasks).decode(results)).map(
    (statement) => `${new SQLiteSyncDialect().sqlToQuery(statement.inlineParams()).sql};`,
  );
}

async function dump(db) {
  const statements = ["PRAGMA defer_foreign_keys = on;"];
  for (const table of [
    ...EXPORTED_TABLES.map(({ name }) => name),
    "mail_days",
    "mail_review",
    "receipts",
    "sqlite_sequence",
  ])
    statements.push(...(await inserts(db, table)));
  return `${[...statements, ...(await searchInserts(db))].join("\n--> statement-breakpoint\n")}\n`;
}

function checksum(migration) {
  const text = readFileSync(join(packageRoot(), "migrations", migration), "utf8");
  return createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex");
}

const board = await scriptedBoard("2027-01-04T09:00:00Z");
try {
  const { agents, held } = await fillBoard(board, { pruned: true });
  const migrations = (await board.db.prepare("select name from d1_migrations order by name").raw()).flat();
  const expected = {
    sealed: process.argv.includes("--seal") && Object.fromEntries(migrations.map((name) => [name, checksum(name)])),
    ...{ migrations, now: board.clock.now, held, tokens: { w1: agents.w1.token, revoked: agents.gone.token } },
    view: await viewBoard(board.admin, agents.w1),
  };
  const files = {
    "expected.json": `${JSON.stringify(expected)}\n`,
    "database.sql": await dump(board.db),
    "export.jsonl": await exportText(board.admin),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
} finally {
  await board.stop();
}
