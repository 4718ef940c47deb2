import { expect, test } from "vitest";
import { dateOf, dayAround } from "../../../worker/rules/projects/days.ts";
import { newBoard, take } from "../../support/board.ts";

const HOUR = 3_600;

async function spendOn(board, project, spent) {
  const worker = await board.agent("worker");
  const taskId = await board.add(`Work of ${worker.name}`, { project });
  await worker.submit({ id: await take(worker, taskId, { project }), spent });
  return { worker, taskId };
}

test("at the board's daily budget nothing is granted, one item says until when, and the next day work goes on", async () => {
  const board = await newBoard({ policy: { dailyBudget: { usd: 10, timeZone: "Asia/Kolkata" } } });
  const coordinator = await board.agent("coordinator");
  const { worker } = await spendOn(board, undefined, { usd: 6 });
  await spendOn(board, "shop", { usd: 3.99 });
  const next = await board.add("Next");
  expect(await board.gates(next)).toEqual([]);
  await coordinator.reportSpend({ spent: { usd: 0.01 } });

  const detail = expect.stringContaining("2100-01-04T18:30:00.000Z");
  const wait = { gate: "daily_budget", who: "board", detail };
  expect(await worker.claim()).toMatchObject({ allocation: null, waitingOn: [wait, { gate: "verification" }] });
  expect((await board.task(next)).waitingOn).toEqual([wait]);
  expect((await coordinator.reportSpend()).waitingOn).toEqual([wait]);
  const items = async () => (await board.admin.attention()).items.filter(({ kind }) => kind === "budget");
  const [item, ...more] = await items();
  expect([item, more]).toMatchObject([{ detail: expect.stringContaining("2100-01-04T18:30") }, []]);
  board.clock.advance(9 * HOUR);
  await coordinator.reportSpend({ spent: { usd: 1 } });
  expect(await items()).toMatchObject([{ key: item.key }]);

  board.clock.advance(HOUR / 2);
  expect(await items()).toEqual([]);
  await worker.submit({ id: await take(worker, next), spent: { usd: 9 } });
  expect((await board.admin.getSpend()).today).toMatchObject([{ project: null, usd: 9, cap: { usd: 10 } }]);
  expect((await coordinator.reportSpend()).waitingOn).toEqual([]);
});

test("a project's budget counts what the day had cost before it was set, stops only that project, and can be raised", async () => {
  const board = await newBoard();
  const { worker } = await spendOn(board, "shop", { tokens: 500 });
  await spendOn(board, "blog", { tokens: 9_000 });
  const [shop, blog] = [await board.add("A", { project: "shop" }), await board.add("B", { project: "blog" })];
  await board.admin.putProject({ name: "shop", dailyBudget: { tokens: 500 } });
  expect([await board.gates(shop), await board.gates(blog)]).toEqual([["daily_budget"], []]);
  expect((await (await board.agent("verifier")).claim({ project: "shop" })).allocation).toBeNull();
  expect((await board.admin.attention({ project: "blog" })).items).toEqual([]);
  await board.admin.putProject({ name: "shop", dailyBudget: { tokens: 501 } });
  await worker.heartbeat({ id: await take(worker, shop, { project: "shop" }), spent: { tokens: 1 } });
  expect((await board.admin.attention({ project: "shop" })).items).toMatchObject([{ kind: "budget" }]);
});

test("spend by day, project, agent and task adds up to what the log says", async () => {
  const board = await newBoard();
  const first = await spendOn(board, "shop", { usd: 0.1, tokens: 10 });
  board.clock.advance(14 * HOUR);
  const second = await spendOn(board, undefined, { usd: 0.2, tokens: 20 });
  await board.admin.reportSpend({ project: "shop", spent: { usd: 0.4 } });

  const rows = async (input) => (await board.admin.getSpend(input)).rows.map(({ key, usd }) => [key, usd]);
  expect(await rows({})).toEqual([["2100-01-04", 0.7]]);
  expect(await rows({ timeZone: "Europe/Berlin" })).toEqual([
    ["2100-01-04", 0.1],
    ["2100-01-05", 0.6],
  ]);
  expect(await rows({ by: "project" })).toEqual([
    ["shop", 0.5],
    [null, 0.2],
  ]);
  expect(await rows({ by: "agent", project: "shop" })).toEqual([
    ["admin", 0.4],
    [first.worker.name, 0.1],
  ]);
  expect(await rows({ by: "task" })).toEqual([
    [null, 0.4],
    [String(second.taskId), 0.2],
    [String(first.taskId), 0.1],
  ]);
  expect((await board.admin.getSpend()).total).toEqual({ usd: 0.7, tokens: 30 });
  expect((await board.admin.getActivity()).total).toMatchObject({ usd: 0.7, tokens: 30 });
});

test.each([
  ["Europe/Berlin", "2027-03-28T12:00:00Z", "2027-03-28", 23],
  ["Europe/Berlin", "2027-10-31T22:30:00Z", "2027-10-31", 25],
  ["America/Santiago", "2027-09-05T12:00:00Z", "2027-09-05", 23],
  ["Pacific/Kiritimati", "2027-01-04T10:00:00Z", "2027-01-05", 24],
])("in %s, %s lies in the day %s of %i hours", (zone, time, date, hours) => {
  const day = dayAround(Date.parse(time), zone);
  expect([dateOf(day, zone), (day.end - day.start) / 3_600_000]).toEqual([date, hours]);
});
