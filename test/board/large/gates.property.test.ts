import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isRefusal } from "../../../client/sdk/index.ts";
import { judge, newBoard } from "../../support/board.ts";

const SEED = 20_270_104;

// Each scope entry with the literal segments that it reserves, worked out by hand.
const SCOPES = {
  "src/a/**": ["src", "a"],
  "./src/a/b.ts": ["src", "a", "b.ts"],
  "src\\ab": ["src", "ab"],
  "src/": ["src"],
  "docs/*.md": ["docs"],
  "db:staging": [":db", "staging"],
  "db:*": [":db"],
};
const within = (a, b) => a.every((segment, index) => b[index] === segment);
const overlap = (one, other) =>
  one.some((a) => other.some((b) => within(SCOPES[a], SCOPES[b]) || within(SCOPES[b], SCOPES[a])));

const sometimes = (arbitrary, freq = 4) => fc.oneof({ weight: freq, arbitrary: fc.constant(undefined) }, arbitrary);
const proposal = fc.record({
  title: fc.constantFrom(..."ABCDE").map((letter) => `Job${letter}`),
  scope: sometimes(fc.subarray(Object.keys(SCOPES), { minLength: 1, maxLength: 2 }), 1),
  parent: sometimes(fc.nat(3), 2),
  dependsOn: sometimes(fc.array(fc.nat(), { minLength: 1, maxLength: 2 }), 2),
  dedupKey: sometimes(fc.constantFrom("k1", "k2"), 2),
  needsOperator: sometimes(fc.constant(true), 8),
  delay: sometimes(fc.constant(100), 8),
  budget: sometimes(fc.constant({ usd: 1 }), 1),
});
const MOVES =
  "claim claim claim claim claim finish finish fail release split refile refile approve cancel merge unmerge depend wait pause".split(
    " ",
  );
const move = fc.record({ kind: fc.constantFrom(...MOVES), a: fc.nat(), b: fc.nat() });

async function play(proposals, moves, tally) {
  const board = await newBoard({ policy: { allocationsPerAgent: 100, maxActive: 2 } });
  const { admin } = board;
  const [lead, worker, verifier] = [
    await board.agent("coordinator"),
    await board.agent("worker"),
    await board.agent("verifier"),
  ];
  const scopes = new Map();
  const pick = (n) => [...scopes.keys()][n % scopes.size];
  const tolerate = (call) =>
    call.catch((error) => isRefusal(error, "cycle", "wrong_status", "invalid", "over_limit") || Promise.reject(error));

  const filed = new Map();
  async function propose(fields) {
    const { task } = await tolerate(lead.propose(fields));
    if (!task) return;
    scopes.set(task.id, fields.scope ?? []);
    filed.set(task.id, fields);
  }
  for (const { parent, dependsOn, delay, ...fields } of proposals) {
    const notBefore = delay && new Date(board.clock.now + delay * 1000).toISOString();
    const edges = scopes.size > 0 && { parent: parent && pick(parent), dependsOn: dependsOn?.map(pick) };
    await propose({ ...fields, notBefore, ...edges, parent: edges.parent || undefined });
  }

  async function claim(taskId) {
    const before = await board.task(taskId);
    const { allocation } = await worker.claim({ taskId });
    if (!["proposed", "queued", "verifying", "escalated"].includes(before.status)) return expect(allocation).toBeNull();
    const merged = (await board.task(taskId)).status === "duplicate";
    expect(before.waitingOn.length === 0, JSON.stringify(before.waitingOn)).toBe(allocation !== null || merged);
    for (const outcome of before.waitingOn.length
      ? before.waitingOn.map(({ gate }) => gate)
      : [merged ? "merged" : "granted"])
      tally.add(outcome);
  }
  const onHeld = (act) => async (_, __, n) => {
    const { allocations } = await admin.listAllocations({ live: true });
    if (allocations.length > 0) await act(allocations[n % allocations.length]);
  };
  const submitted = (result) =>
    onHeld(async ({ id, taskId }) => {
      await worker.reread({ id });
      const { task } = await worker.submit({ id });
      if (task.status === "verifying" && !paused && taskId % 3 > 0) await judge(verifier, taskId, result);
    });
  let paused = false;
  const actions = {
    claim,
    finish: submitted("pass"),
    fail: submitted("fail"),
    release: onHeld(({ id }) => worker.release({ id })),
    split: onHeld(async ({ id, taskId }) => {
      await propose({ title: `Part${id}`, parent: taskId });
      await worker.release({ id, spent: { usd: 1 } });
    }),
    refile: onHeld(({ taskId }) => propose(filed.get(taskId))),
    approve: (id) => admin.approve({ id }),
    cancel: (id) => admin.cancel({ id }),
    merge: (id, into) => admin.merge({ id, into }),
    unmerge: (id) => admin.unmerge({ id }),
    depend: (id, other) => admin.amend({ id, reason: "x", dependsOn: [other] }),
    wait: (_, __, n) => board.clock.advance(n % 1_000),
    pause: async (_, __, n) => {
      paused = n % 4 === 0;
      await admin.updatePolicy({ paused });
    },
  };
  async function make({ kind, a, b = 0 }) {
    await tolerate(Promise.resolve(actions[kind](pick(a), pick(b), b)));
    const { results } = await board.db.prepare("select id from tasks where status in ('active', 'verifying')").all();
    for (const one of results)
      for (const other of results)
        expect(one !== other && overlap(scopes.get(one.id), scopes.get(other.id))).toBe(false);
  }
  for (const each of moves) await make(each);
  await admin.updatePolicy({ paused: false, maxActive: null });
  for (let a = 0; a < scopes.size; a++) await make({ kind: "claim", a });
  await board.settle();
}

test("waitingOn is empty exactly when a claim by id gets or merges the task, and held scopes never overlap", async () => {
  const tally = new Set();
  const scenario = [
    fc.array(proposal, { minLength: 8, maxLength: 14 }),
    fc.array(move, { minLength: 30, maxLength: 45 }),
  ];
  await fc.assert(
    fc.asyncProperty(...scenario, (proposals, moves) => play(proposals, moves, tally)),
    { seed: SEED, unbiased: true, numRuns: 25, endOnFailure: true },
  );
  // The scenarios are worth something only if they meet every gate.
  const gates =
    "approval budget capacity children dependency escalation granted lookalike merged paused scope time verification";
  expect([...tally].sort().join(" ")).toBe(gates);
});
