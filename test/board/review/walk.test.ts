import { expect, test } from "vitest";
import { stopsOf, walkThrough } from "../../../client/night/walk.ts";
import { newBoard, take } from "../../support/board.ts";

/** Gives these answers in turn. A function is called first, for what happens while the reviewer thinks. */
async function walk(admin, answers) {
  const seen = [];
  const next = async () => (typeof answers[0] === "function" ? answers.shift()().then(next) : answers.shift());
  await walkThrough(admin, stopsOf(await admin.getNight()), {
    introduce: ({ task }) => seen.push(task.id),
    choose: async (labels) => {
      const label = await next();
      if (label !== undefined) expect(labels).toContain(label);
      return label && labels.indexOf(label);
    },
    ask: next,
    confirm: next,
    showDiff: async () => seen.push("diff"),
    report: (outcome) => seen.push(outcome.refused?.code ?? "decided"),
  });
  expect(answers).toEqual([]);
  return seen;
}

test("the walk goes through what waits and then what landed, and leaves out what was decided", async () => {
  const { admin, agent, add, task, finish } = await newBoard();
  const worker = await agent("worker");
  const [kept, reverted, asked] = [await add("Keep"), await add("Drop"), await add("Ask")];
  const spent = await add("Spend", { budget: { usd: 1 } });
  for (const id of [kept, reverted]) await finish(id);
  await worker.escalate({ id: await take(worker, asked), question: { text: "Which?", options: ["Up", "Even"] } });
  await worker.step({ id: await take(worker, spent), set: { a: 1 }, spent: { usd: 1.5 } });

  const answers = ["Answer: Even", "Send it back", "Go on.", false, "Send it back", "Go on.", true];
  const seen = await walk(admin, [...answers, "Show the diff", "Keep it", "Revert it", ""]);
  expect(seen).toEqual([asked, "decided", spent, "decided", kept, "diff", reverted, "decided"]);
  expect((await admin.listComments({ id: asked })).comments.at(-1)).toMatchObject({ kind: "answer", body: "Even" });
  expect(await task(spent)).toMatchObject({ status: "queued", contract: { budget: { usd: 3 } } });
  expect(await walk(admin, [undefined])).toEqual([kept]);
});

test("an answer does not land on a question that came after the one that was shown", async () => {
  const { admin, agent, add, task } = await newBoard();
  const worker = await agent("worker");
  const id = await add("Clean up");
  const ask = async (text) => worker.escalate({ id: await take(worker, id), question: { text, options: ["Yes"] } });
  await ask("Delete the temp tables?");
  const meanwhile = () => admin.sendBack({ id, remark: "Yes." }).then(() => ask("Delete the production tables?"));
  expect(await walk(admin, [meanwhile, "Answer: Yes"])).toEqual([id, "version_changed"]);
  expect((await task(id)).status).toBe("escalated");
});
