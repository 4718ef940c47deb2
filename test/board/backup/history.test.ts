// The fixture is a format 1 export of a task that was asked about, answered and handed over, and of a refused key.
import { expect, test } from "vitest";
import migration from "../../../migrations/0003_fill.sql?raw";
import { FILL_COMMENTS, FILL_REFUSALS } from "../../../worker/store/backup/fill-history.ts";
import exported from "../../fixtures/format-1/history.jsonl?raw";
import { newBoard } from "../../support/board.ts";
import { exportText, restoreText } from "../../support/exports.ts";

const HISTORY = [
  ["w1", "worker", "handoff", "Half sorted.", undefined],
  ["w1", "worker", "question", "Delete the archive?", "Delete the archive?"],
  ["admin", "operator", "answer", "No.", "Delete the archive?"],
  ["w1", "worker", "question", "Delete the backups? 😀", "Delete the backups? 😀"],
  ["admin", "operator", "answer", "No.", "Delete the backups? 😀"],
  ["w1", "worker", "question", "Which zone?", "Which zone?"],
  ["lead", "coordinator", "plain", "Sent back with no answer.", "Which zone?"],
  ["lead", "coordinator", "guidance", "Use the other tool.", undefined],
  ["w1", "worker", "handoff", "Nearly there.", undefined],
  ["w1", "worker", "summary", "Sorted.", undefined],
];

async function restored(text) {
  const board = await newBoard();
  await restoreText(board.admin, text);
  const { comments } = await board.admin.listComments({ id: 1 });
  return { board, history: comments.map((one) => [one.author, one.role, one.kind, one.body, one.question?.text]) };
}

test("an older export gets its history and its refusals from its log, and gets them once", async () => {
  const { board, history } = await restored(exported);
  expect(history).toEqual(HISTORY);
  expect(await board.gates(3)).toEqual(["effect"]);
  expect((await restored(await exportText(board.admin))).history).toEqual(HISTORY);
});

test("the migration fills a database with the statements that a restore runs", () => {
  for (const { queryChunks } of [FILL_COMMENTS, FILL_REFUSALS])
    expect(migration.replaceAll("\r\n", "\n")).toContain(queryChunks[0].value[0]);
});
