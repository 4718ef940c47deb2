import { expect, test } from "vitest";
import { withinScopes } from "../../worker/protocol/scope.ts";
import { judge, newBoard, refusal, take } from "../support/board.ts";

test.each([
  ["app/(shop)/*.tsx", "app/(shop)/page.tsx", true],
  ["app/(shop)/*.tsx", "app/shop/page.tsx", false],
  ["app/*/[...slug]/*.tsx", "app/blog/[...slug]/page.tsx", true],
  ["app/[[...all]]/*.tsx", "app/[[...all]]/page.tsx", true],
  ["app/[user-id]/*.tsx", "app/[user-id]/page.css", false],
  ["notes/* (1).md", "notes/Plan (1).md", true],
  ["{src,lib}/v[12]/**", "lib/v2/a.ts", true],
  ["{src,lib}/v[12]/**", "lib/v3/a.ts", false],
  ["db:", "db:staging", true],
  ["db:", "dbx:staging", false],
  ["**", "db:staging", false],
])("whether the scope %s holds %s: %s", (entry, target, holds) => {
  expect(withinScopes([[entry]], target)).toBe(holds);
});

async function twoHeld() {
  const board = await newBoard({ policy: { allocationsPerAgent: 2 } });
  const worker = await board.agent("worker");
  const [one, two] = [await board.add("One", { scope: ["a"] }), await board.add("Two", { scope: ["b"] })];
  return { board, worker, one, two, held: [await take(worker, one), await take(worker, two)] };
}

test("an amendment cannot move a held task into another's scope", async () => {
  const { board, worker, one, two, held } = await twoHeld();
  const widen = () => board.admin.amend({ id: one, reason: "x", scope: ["a", "b/c"] });
  expect(await refusal(widen())).toMatchObject({ code: "wrong_status", field: "scope" });
  await worker.release({ id: held[1] });
  await widen();
  expect(await board.gates(two)).toEqual(["scope"]);
});

test("of two amendments that race for one scope, one wins", async () => {
  const { board, one, two } = await twoHeld();
  const tries = await Promise.allSettled([one, two].map((id) => board.admin.amend({ id, reason: "x", scope: ["c"] })));
  expect(tries.map(({ reason }) => reason?.code ?? "won").sort()).toEqual(["won", "wrong_status"]);
});

test("a task is not verified again while another holds its scope", async () => {
  const { board, worker, one, held } = await twoHeld();
  await worker.submit({ id: held[0] });
  await judge(await board.agent("verifier"), one, "unverified");
  const rival = await take(worker, await board.add("Three", { scope: ["a/b"] }));
  const reverify = () => board.admin.resolve({ id: one, action: "reverify" });
  expect((await refusal(reverify())).code).toBe("wrong_status");
  await worker.release({ id: rival });
  expect((await reverify()).task.status).toBe("verifying");
});

test("a held folder keeps back what lies in it at any depth, and nothing beside it", async () => {
  const board = await newBoard({ policy: { allocationsPerAgent: 100 } });
  const worker = await board.agent("worker");
  await take(worker, await board.add("Holder", { scope: ["src/käse/**"] }));
  for (const depth of [1, 7, 8, 9, 10, 30]) {
    const below = `${depth}/`.repeat(depth);
    const inside = await board.add(`Inside${depth}`, { scope: [`src/käse/${below}**`] });
    expect((await worker.claim({ taskId: inside })).allocation, `at ${depth}`).toBeNull();
    await board.admin.cancel({ id: inside });
    await take(worker, await board.add(`Beside${depth}`, { scope: [`src/käserei/${below}**`] }));
  }
});
