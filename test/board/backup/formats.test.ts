// A board as each release left it, in a database and in an export. Every later migration must open both, whole.
// test/support/make-fixture.ts writes the newest, until it is sealed.
import { applyD1Migrations, reset } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { newBoard, refusal, take } from "../../support/board.ts";
import { exportText, restoreText, rowLines } from "../../support/exports.ts";
import { viewBoard } from "../../support/rich-board.ts";

const MIGRATIONS = import.meta.glob("../../../migrations/*.sql", { query: "?raw", import: "default", eager: true });

const FILES = import.meta.glob("../../fixtures/format-*/*", { query: "?raw", import: "default", eager: true });

describe.each(["format-1", "format-2"])("%s", (name) => {
  const [database, exported, json] = ["database.sql", "export.jsonl", "expected.json"].map(
    (file) => FILES[`../../fixtures/${name}/${file}`],
  );
  const expected = JSON.parse(json);

  async function boardAtItsTime() {
    const board = await newBoard();
    board.clock.now = expected.now;
    return board;
  }

  const openers = {
    async "its database, through every later migration"() {
      const board = await boardAtItsTime();
      // On a busy machine one reset has left the tables in place, and then no migration would meet the old rows.
      do await reset();
      while (await env.DB.prepare("select 1 from sqlite_master where name = 'd1_migrations'").first());
      await applyD1Migrations(env.DB, env.MIGRATIONS.slice(0, expected.migrations.length));
      await env.DB.batch(database.split("--> statement-breakpoint").map((statement) => env.DB.prepare(statement)));
      await applyD1Migrations(env.DB, env.MIGRATIONS);
      return board;
    },
    async "its export"() {
      const board = await boardAtItsTime();
      await restoreText(board.admin, exported);
      return board;
    },
  };

  test.each(Object.keys(openers))("the board opens whole from %s, and its work goes on", async (from) => {
    const board = await openers[from]();
    const w1 = board.connect(expected.tokens.w1);
    expect(await viewBoard(board.admin, w1)).toMatchObject(expected.view);
    expect(new Set((await board.admin.listTasks()).tasks.map(({ project }) => project))).toEqual(new Set([null]));
    expect((await refusal(board.connect(expected.tokens.revoked).whoami())).code).toBe("unauthenticated");

    const id = expected.held;
    expect((await w1.requestEffect({ id, target: "payments:refunds", onceKey: "refund-1182" })).allowed).toBe(false);
    expect((await w1.step({ id, set: { order: 1183 } })).progress).toBe(true);
    expect((await w1.step({ id, set: { order: 1182 } })).progress).toBe(false);
    await w1.reread({ id });
    expect((await w1.submit({ id })).task.status).toBe("verifying");
    const next = await board.add("New work");
    // A restore passes over the ids that the exported board may have gone on to use.
    expect(next).toBe(
      Math.max(...expected.view.tasks.map((task) => task.id)) + (from === "its export" ? 1_000_001 : 1),
    );
    expect(await take(w1, next)).toBeGreaterThan(id);
  });

  test("a migration keeps every row, and a restore does to an old export what the migrations do to an old database", async () => {
    const copies = [];
    for (const open of Object.values(openers)) copies.push(rowLines(await exportText((await open()).admin)));
    const [migrated, restored] = copies;
    expect(restored).toEqual(migrated);
    expect(migrated.length).toBeGreaterThanOrEqual(rowLines(exported).length);
  });

  test.runIf(expected.sealed)("no released migration has changed", () => {
    expect(Object.keys(expected.sealed)).toEqual(expected.migrations);
    for (const [name, checksum] of Object.entries(expected.sealed)) {
      const text = MIGRATIONS[`../../../migrations/${name}`].replaceAll("\r\n", "\n");
      expect(createHash("sha256").update(text).digest("hex"), `${name}: add a migration instead`).toBe(checksum);
    }
  });
});
