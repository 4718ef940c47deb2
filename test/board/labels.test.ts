import { expect, test } from "vitest";
import { newBoard, refusal } from "../support/board.ts";

test("a label is one line, though a task that already has another kind keeps it", async () => {
  const { admin, add, db } = await newBoard();
  for (const label of ["a\nb", "a\r", "a\u2028b", "a\u0085b", "a\u001b[2J"])
    expect((await refusal(admin.propose({ title: "Work", labels: ["ok", label] }))).field).toBe("labels.1");

  const id = await add("Work", { labels: ["good first issue 👩‍💻"] });
  expect((await refusal(admin.amend({ id, reason: "Tag it.", labels: ["a\nb"] }))).field).toBe("labels.0");
  await db.prepare("update tasks set labels = ?").bind('["a\\nb"]').run();
  expect((await admin.amend({ id, reason: "Tag it.", labels: ["a\nb", "ui"] })).task.labels).toEqual(["a\nb", "ui"]);
});
