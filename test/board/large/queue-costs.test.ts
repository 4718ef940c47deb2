import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { newBoard, take } from "../../support/board.ts";
import { copyTask } from "../../support/history.ts";
import { meter } from "../../support/meter.ts";

async function meteredBoard() {
  const { db, take: counts } = meter(env.DB);
  const board = await newBoard({ policy: { allocationsPerAgent: 100, requestsPerMinute: 10_000 }, services: { db } });
  const rowsRead = async (call) => {
    await board.settle();
    counts();
    await call();
    await board.settle();
    return counts().read;
  };
  return { ...board, worker: await board.agent("worker", { skills: ["english"] }), rowsRead };
}

const range = (count) => Array.from({ length: count }, (_, n) => n);

async function emptyClaimBehindScopes(held, scopeOf) {
  const board = await meteredBoard();
  const agents = [await board.agent("worker"), await board.agent("worker")];
  const holders = range(held).map((n) => ({ title: `Hold${n}`, scope: [`src/m${n}/**`] }));
  for (const { id } of (await board.admin.plan({ tasks: holders })).tasks) await take(agents[id % 2], id);
  for (const part of range(held / 20)) {
    const tasks = range(200).map((n) => ({ title: `Wait${part}x${n}`, scope: [scopeOf(n % held, n)] }));
    await board.admin.plan({ tasks });
  }
  return board.rowsRead(async () => expect((await board.worker.claim()).allocation).toBeNull());
}

test.for([
  ["the same", (folder) => `src/m${folder}/**`],
  ["narrower", (folder, n) => `src/m${folder}/file${n}.ts`],
  ["much narrower", (folder, n) => `src/m${folder}/parts/more/file${n}.ts`],
  ["eight folders deeper", (folder, n) => `src/m${folder}/main/java/com/shop/cart/prices/rules/File${n}.java`],
])("an empty claim behind 20 held scopes reads under 2,000 rows, when 200 tasks want %s ones", async ([, scopeOf]) => {
  const small = await emptyClaimBehindScopes(20, scopeOf);
  const large = await emptyClaimBehindScopes(200, scopeOf);
  expect(small).toBeLessThan(2_000);
  expect(large).toBeLessThan(10 * small);
});

const NOT_FOR_THE_WORKER = {
  "assigned to others": async (board) => ({ assignee: (await board.agent("worker")).name }),
  "scheduled for later": async () => ({ notBefore: "2200-01-01T00:00:00Z" }),
  "in need of a skill that it lacks": async () => ({ requires: ["english", "german"] }),
  "in another project": async () => ({ project: "shop" }),
};

test.for(Object.keys(NOT_FOR_THE_WORKER))("a claim reads as much with 10,000 tasks %s as with 1,000", async (name) => {
  const board = await meteredBoard();
  const fields = { priority: 0, labels: ["a"], ...(await NOT_FOR_THE_WORKER[name](board)) };
  const crowd = await board.add("Not yours", fields);
  const costs = async (more) => {
    await copyTask(board.db, crowd, more);
    const claim = (input, granted) =>
      board.rowsRead(async () => expect((await board.worker.claim(input)).allocation !== null).toBe(granted));
    const idle = [await claim({}, false), await claim({ labels: ["a"] }, false)];
    await board.add(`Yours${more}`, { requires: ["english"] });
    return [...idle, await claim({}, true)];
  };
  const [small, large] = [await costs(1_000), await costs(9_000)];
  // The first grant is still held at the second.
  for (const [index, read] of large.entries()) expect(read).toBeLessThanOrEqual(small[index] + 10);
  expect(Math.max(...large)).toBeLessThan(400);
});

test("tasks whose time has come are woken once, and cost later claims nothing", async () => {
  const board = await meteredBoard();
  await copyTask(board.db, await board.add("Soon", { notBefore: new Date(board.clock.now + 1).toISOString() }), 2_000);
  board.clock.advance(1);
  await take(board.worker);
  expect(await board.rowsRead(() => take(board.worker))).toBeLessThan(200);
});

test("a later chained plan of 200 tasks reads under three times the rows of the first", async () => {
  const board = await meteredBoard();
  const parent = await board.add("Goal");
  let last;
  const chain = async (name) => {
    const tasks = range(200).map((n) => ({
      ref: `t${n}`,
      parent,
      title: `Step ${n} of the ${name} rollout`,
      dependsOn: n > 0 ? [`t${n - 1}`] : last && [last],
    }));
    last = (await board.admin.plan({ tasks })).tasks.at(-1).id;
  };
  const read = [];
  for (const n of range(11)) read.push(await board.rowsRead(() => chain(`release${n}`)));
  for (const later of read.slice(1)) expect(later).toBeLessThan(3 * read[0]);
});
