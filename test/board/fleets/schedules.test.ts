import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { newBoard, refusal } from "../../support/board.ts";

const HOUR = 3_600;
const hourly = { name: "digest", cron: "0 * * * *", task: { title: "Write the digest", dueInSeconds: 600 } };

const stuck = async (admin) => (await admin.attention()).items.filter(({ kind }) => kind === "schedule");

async function scheduled(schedule = hourly, startAt = undefined) {
  const board = await newBoard();
  if (startAt) board.clock.now = Date.parse(startAt);
  await board.admin.setSchedule(schedule);
  const filed = async () => (await board.admin.listTasks()).tasks;
  const pass = async (seconds) => {
    board.clock.advance(seconds);
    await board.admin.sweep();
    return filed();
  };
  return { ...board, filed, pass };
}

test("an occurrence is filed once, on time, though two sweeps run at once", async () => {
  const { admin, clock, pass, filed, finish } = await scheduled();
  expect(await pass(HOUR - 1)).toEqual([]);
  clock.advance(1);
  await Promise.all([admin.sweep(), admin.sweep(), admin.sweep()]);
  expect(await filed()).toMatchObject([
    { status: "queued", notBefore: "2100-01-04T10:00:00.000Z", dueAt: "2100-01-04T10:10:00.000Z" },
  ]);
  await finish((await filed())[0].id);
  expect(await pass(1)).toHaveLength(1);
  await finish((await pass(HOUR))[1].id);
  expect((await filed()).map(({ status }) => status)).toEqual(["done", "done"]);
  expect((await audit(admin)).findings).toEqual([]);
});

test("the occurrences of an outage become one, and sending the schedule again does not lose it", async () => {
  const { admin, clock, pass } = await scheduled();
  clock.advance(30.5 * HOUR);
  await admin.setSchedule(hourly);
  expect(await pass(0)).toHaveLength(1);
  expect((await admin.getSchedule({ name: "digest" })).schedule.nextAt).toBe("2100-01-05T16:00:00.000Z");
});

test.each([
  ["skips", "2100-03-27T12:00:00Z", ["2100-03-28T01:00", "2100-03-29T00:30"]],
  ["repeats", "2100-10-30T12:00:00Z", ["2100-10-31T00:30", "2100-11-01T01:30"]],
])("a time that a clock change %s is filed once", async (_, startAt, expected) => {
  const nightly = { ...hourly, cron: "30 2 * * *", timeZone: "Europe/Berlin" };
  const { admin, pass, filed } = await scheduled(nightly, startAt);
  for (const seconds of [12.5 * HOUR, HOUR / 2, HOUR / 2, HOUR / 2, 24 * HOUR]) {
    const last = (await pass(seconds)).at(-1);
    if (last?.status === "queued") await admin.cancel({ id: last.id });
  }
  expect((await filed()).map(({ notBefore }) => notBefore.slice(0, 16))).toEqual(expected);
});

test("none is filed while the last is open, which the operator hears of until it closes", async () => {
  const { admin, pass } = await scheduled({ ...hourly, task: { title: "Write the digest" } });
  const [{ id }] = await pass(HOUR);
  expect(await stuck(admin)).toEqual([]);
  expect(await pass(HOUR)).toHaveLength(1);
  const items = await stuck(admin);
  expect(items).toMatchObject([{ kind: "schedule", reason: "open", taskId: id, title: "The schedule digest" }]);
  await pass(HOUR);
  expect(await stuck(admin)).toEqual(items);
  expect((await refusal(admin.runSchedule({ name: "digest" }))).code).toBe("wrong_status");
  await admin.cancel({ id });
  expect(await stuck(admin)).toEqual([]);
  expect(await pass(HOUR)).toHaveLength(2);
});

test("a paused schedule files nothing, makes up for nothing, and can be run now", async () => {
  const { admin, pass } = await scheduled();
  await admin.setSchedule({ name: "digest", paused: true });
  await admin.setSchedule(hourly);
  expect(await pass(5.5 * HOUR)).toEqual([]);
  const { task, schedule } = await admin.runSchedule({ name: "digest" });
  expect(schedule).toMatchObject({ paused: true, lastTaskId: task.id });
  await admin.cancel({ id: task.id });
  await admin.setSchedule({ name: "digest", paused: false });
  expect(await pass(60)).toHaveLength(1);
  await admin.removeSchedule({ name: "digest" });
  expect(await pass(HOUR)).toHaveLength(1);
  expect((await admin.listSchedules()).schedules).toEqual([]);
});

test("a template that the board has come to refuse is reported, and holds up no other schedule", async () => {
  const { admin, agent, pass } = await scheduled();
  const { name } = await agent("worker");
  await admin.setSchedule({ ...hourly, name: "a-report", task: { title: "Report", assignee: name } });
  await admin.updateAgent({ name, role: "observer" });
  expect(await pass(HOUR)).toMatchObject([{ title: "Write the digest" }]);
  expect(await stuck(admin)).toMatchObject([{ reason: "refused", detail: expect.stringContaining("task.assignee") }]);
  await admin.setSchedule({ name: "a-report", task: { title: "Report" } });
  expect(await stuck(admin)).toEqual([]);
});

test("a schedule that could never file is refused by the field at fault", async () => {
  const { admin } = await newBoard();
  const slips = [
    ...["* * * * * *", "0 0 31 2 *", "61 * * * *", "daily", "2101-01-01T00:00:00", undefined].map((cron) => [
      "cron",
      { cron },
    ]),
    ["timeZone", { timeZone: "Berlin" }],
    ["task.checks", { task: { title: "a", checks: [{ kind: "state", key: "a", value: 1 }] } }],
  ];
  for (const [field, slip] of slips)
    expect((await refusal(admin.setSchedule({ ...hourly, ...slip }))).field).toBe(field);
});

test("a template is judged by its project's defaults, so one that they spoil cannot break the sweep", async () => {
  const { admin, pass } = await scheduled();
  await admin.updatePolicy({ allowSelfAttested: true });
  await admin.putProject({ name: "shop", defaultChecks: [{ kind: "output", schema: {} }] });
  await admin.setSchedule({ ...hourly, name: "stock", task: { title: "Count the stock", project: "shop" } });
  await admin.updatePolicy({ allowSelfAttested: false });
  expect(await pass(HOUR)).toMatchObject([{ title: "Write the digest" }]);
  expect((await admin.getSchedule({ name: "stock" })).schedule.fault).toContain("task.checks");
});

test("a paused board gets one task, which waits, and the schedule goes on after it", async () => {
  const { admin, agent, pass, finish } = await scheduled();
  await admin.updatePolicy({ paused: true });
  await pass(HOUR);
  const [task, ...others] = await pass(5 * HOUR);
  expect([task.status, others]).toEqual(["queued", []]);
  expect((await (await agent("worker")).claim()).allocation).toBeNull();
  await admin.updatePolicy({ paused: false });
  await finish(task.id);
  expect(await pass(HOUR)).toHaveLength(2);
});

test("a project's schedule files with its defaults, and a token of another project learns nothing of it", async () => {
  const { admin, agent, pass } = await scheduled();
  const { name } = await agent("worker");
  await admin.putProject({ name: "shop", defaultChecks: [{ kind: "review", criteria: "It adds up." }] });
  await admin.setSchedule({ ...hourly, task: { title: "Count the stock", project: "shop" } });
  await admin.setSchedule({ ...hourly, name: "till", task: { title: "Cash up", project: "shop", assignee: name } });
  await admin.updateAgent({ name, role: "observer" });
  expect(await pass(HOUR)).toMatchObject([{ project: "shop", contract: { checks: [{ criteria: "It adds up." }] } }]);
  const [shop, van] = [
    await agent("coordinator", { projects: ["shop"] }),
    await agent("coordinator", { projects: ["van"] }),
  ];
  expect(await stuck(shop)).toMatchObject([{ title: "The schedule till" }]);
  expect(await stuck(van)).toEqual([]);
  for (const call of [() => van.listSchedules(), () => van.getSchedule({ name: "till" }), () => van.getMetrics()])
    expect((await refusal(call())).code).toBe("forbidden");
});
