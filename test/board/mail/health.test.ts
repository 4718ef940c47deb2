import { expect, test } from "vitest";
import { spectralRadius } from "../../../worker/rules/mail/chains/matrix.ts";
import { newBoard, refusal } from "../../support/board.ts";
import { collect, crew, say, stillBell } from "../../support/mail.ts";
import { seedTurns, turnsOf } from "../../support/traffic.ts";

const DAY = 86_400;
const kindsOf = ({ alarms }) => alarms.map(({ kind }) => kind).sort();
const raised = async (board) =>
  (await board.admin.listEvents({ type: "alarm.raised" })).events.map(({ data }) => data.kind);

async function boardWith(...groups) {
  const board = await newBoard();
  await seedTurns(
    board.db,
    groups.flat().map((turn) => ({ at: board.clock.now, ...turn })),
  );
  return board;
}

test("traffic built to the study's counts gives the study's figures", async () => {
  const { admin } = await boardWith(
    turnsOf("ask", 825, { answer: 878 }),
    turnsOf("finding", 2_903, { fyi: 1_993 }),
    turnsOf("answer", 1_500, { close: 750 }),
    turnsOf("fyi", 1_573, { finding: 787 }),
    turnsOf("close", 1_000, { ack: 500 }),
  );
  const { turns, sends, r, margin, afterAnswersAndCloses, byGroup, alarms } = await admin.chainHealth();
  expect([turns, sends, r.toFixed(3)]).toEqual([7_801, 4_908, "0.629"]);
  expect([margin.branchingKinds, margin.branching.turns, margin.branching.r.toFixed(3)]).toEqual([
    ["ask"],
    825,
    "1.064",
  ]);
  expect([margin.rest.turns, margin.rest.r.toFixed(3), margin.tippingShare.toFixed(3)]).toEqual([
    6_976,
    "0.578",
    "0.868",
  ]);
  expect([afterAnswersAndCloses.turns, afterAnswersAndCloses.r.toFixed(2)]).toEqual([4_073, "0.50"]);
  expect(margin.rIfAllAnswered.toFixed(2)).toBe("0.89");
  expect(byGroup).toMatchObject({ asks: { turns: 825 }, closes: { turns: 2_573 }, other: { turns: 4_403 } });
  expect(alarms).toEqual([]);
});

test("real traffic is counted figure by figure, and seeded traffic gives the same rates", async () => {
  const board = await newBoard();
  const [ann, bob, cy] = [
    await board.agent("worker", { name: "ann" }),
    await board.agent("worker", { name: "bob" }),
    await board.agent("worker"),
  ];
  await say(ann, bob, "ask");
  await say(cy, bob, "fyi");
  await collect(bob);
  await say(bob, ann, "answer");
  await say(bob, "role:worker", "finding");
  await collect(ann);
  board.clock.advance(1_801);
  await collect(cy);
  const real = await board.admin.chainHealth();
  expect(real).toMatchObject({
    ...{ turns: 3, sends: 3, r: 1, silent: { turns: 2, share: 2 / 3 }, spectralRadius: 0 },
    weeks: [{ start: "2100-01-04T00:00:00.000Z", turns: 3, sends: 3 }],
    byKind: { ask: { turns: 1, sends: 3 }, answer: { turns: 1, r: 0 }, fyi: { turns: 0, r: null } },
    byPair: [
      { from: "ann", to: "bob", r: 3 },
      { from: "bob", to: "ann" },
      { from: "bob", to: cy.name },
    ],
    depths: [
      { hops: 1, chains: 2 },
      { hops: 2, chains: 1 },
    ],
    undelivered: { messages: 1, of: 5, share: 0.2 },
    alarms: [],
  });
  expect(real.matrix.sends[0]).toEqual([0, 1, 2, 0, 0, 0]);

  await board.settle();
  const seeded = await boardWith(
    { kind: "ask", sent: { answer: 1, finding: 2 } },
    { kind: "answer", from: "bob", to: "ann" },
    { kind: "finding", from: "bob", to: cy.name },
  );
  const { until, depths, deepest, undelivered, ...rates } = real;
  expect(await seeded.admin.chainHealth()).toMatchObject(rates);
});

test("an empty board has counts of 0 and no rates", async () => {
  const { admin } = await newBoard();
  expect(await admin.chainHealth()).toMatchObject({
    turns: 0,
    r: null,
    spectralRadius: null,
    weeks: [],
    deepest: null,
  });
  expect((await admin.chainHealth({ since: "2200-01-01T00:00:00Z" })).turns).toBe(0);
  const backwards = { since: "2100-01-02T00:00:00Z", until: "2100-01-01T00:00:00Z" };
  expect(await refusal(admin.chainHealth(backwards))).toMatchObject({ code: "invalid", field: "since" });
});

test.each([
  [
    "alternating kinds",
    [
      [0, 2],
      [0.5, 0],
    ],
    1,
  ],
  [
    "a full matrix",
    [
      [1, 2],
      [3, 4],
    ],
    (5 + Math.sqrt(33)) / 2,
  ],
  [
    "a repeated eigenvalue",
    [
      [0.9, 5],
      [0, 0.9],
    ],
    0.9,
  ],
  [
    "a circle of three",
    [
      [0, 2, 0],
      [0, 0, 4],
      [1, 0, 0],
    ],
    2,
  ],
  [
    "kinds that only lead onward",
    [
      [0, 7],
      [0, 0],
    ],
    0,
  ],
])("the largest eigenvalue of %s", (_name, matrix, radius) => {
  expect(spectralRadius(matrix)).toBeCloseTo(radius, 8);
});

test("two kinds that keep setting each other off raise the eigenvalue alarm, once, though R is under 1", async () => {
  const board = await newBoard();
  const [ann, bob, cy] = await crew(board, "worker", 3);
  const { id: chainId } = await say(ann, bob, "ask");
  for (let hop = 0; hop < 20; hop += 1) {
    const [from, to, kind] = hop % 2 === 0 ? [bob, ann, "finding"] : [ann, bob, "ask"];
    await collect(from);
    await say(from, to, kind);
    if (hop === 18) expect(kindsOf(await board.admin.chainHealth()), "19 turns").toEqual([]);
  }
  await seedTurns(board.db, turnsOf("fyi", 30, {}, { at: board.clock.now, to: cy.name }));
  const [health] = await Promise.all([board.admin.chainHealth(), board.admin.chainHealth()]);
  expect(health).toMatchObject({ r: 0.4, spectralRadius: 1 });
  const alarm = health.alarms.find(({ kind }) => kind === "eigenvalue");
  expect([kindsOf(health), alarm.chainIds]).toEqual([["eigenvalue", "held_chain"], [chainId]]);

  const listed = async () => (await board.admin.attention()).items.map(({ alarmId }) => alarmId);
  expect(await listed()).toContain(alarm.id);
  await board.admin.dismissAlarm({ id: alarm.id });
  await board.admin.sweep();
  await board.admin.chainHealth();
  expect(await listed()).not.toContain(alarm.id);
  expect((await raised(board)).filter((kind) => kind === "eigenvalue")).toHaveLength(1);
});

const quiet = turnsOf("close", 100, {}, { from: "cy" });
const back = { from: "bob", to: "ann" };

test.each([
  ["a week at R 1", [turnsOf("ask", 20, { ack: 20 })], ["weekly_r"]],
  ["the same on 19 turns", [turnsOf("ask", 19, { ack: 40 })], []],
  ["a week just under R 1", [turnsOf("ask", 20, { ack: 19 })], []],
  ["a pair at 1 both ways", [quiet, turnsOf("ask", 20, { ack: 20 }), turnsOf("ask", 20, { ack: 20 }, back)], ["pair"]],
  ["a pair at 1 one way", [quiet, turnsOf("ask", 20, { ack: 20 }), turnsOf("ask", 20, { ack: 19 }, back)], []],
  ["one turn that repeats its kind", [quiet, turnsOf("finding", 1, { finding: 1 })], []],
])("%s", async (_name, groups, expected) => {
  const health = await (await boardWith(...groups)).admin.chainHealth();
  expect(kindsOf(health)).toEqual(expected);
  for (const { chainIds } of health.alarms) expect(chainIds).toHaveLength(10);
});

test.each([
  [[5, 6, 7, 8], ["rising_r"]],
  [[5, 6, 6, 8], []],
  [[6, 7, 8], []],
])("weeks with %j sends in 20 turns raise %j in the sweep, with no report asked for", async (weeks, expected) => {
  const board = await newBoard();
  for (const sends of weeks) {
    await seedTurns(board.db, turnsOf("ask", 20, { answer: sends }, { at: board.clock.now }));
    await board.admin.sweep();
    expect(await raised(board)).toEqual([]);
    board.clock.advance(7 * DAY);
  }
  await board.admin.sweep();
  expect(await raised(board)).toEqual(expected);
});

test("a report on part of a week raises nothing", async () => {
  const board = await boardWith(quiet);
  board.clock.advance(60);
  await seedTurns(board.db, turnsOf("ask", 20, { ack: 20 }, { at: board.clock.now }));
  expect(await board.admin.chainHealth({ since: new Date(board.clock.now).toISOString() })).toMatchObject({
    r: 1,
    alarms: [],
  });
});

test.each([
  [1, []],
  [2, ["undelivered"]],
])("%i of 20 messages unread raises %j at the sweep that the mail booked", async (late, expected) => {
  const bell = stillBell();
  const board = await newBoard({ services: { bell } });
  const [ann, bob, away] = await crew(board, "worker", 3);
  for (let sent = 0; sent < 20; sent += 1) await say(ann, sent < late ? away : bob);
  await collect(bob);
  let sweeps = 0;
  for (; bell.rung.some(({ dueAt }) => dueAt); sweeps += 1) {
    board.clock.now = Math.min(...bell.rung.splice(0).flatMap(({ dueAt }) => dueAt ?? []));
    await board.admin.sweep();
    expect(sweeps, "the sweeps come to an end").toBeLessThan(8);
    if (sweeps === 1) expect(await raised(board)).toEqual(expected);
  }
  expect([sweeps > 1, await raised(board)]).toEqual([true, expected]);
});

test("a report is the same before and after the sweep stores its days, wherever the period is cut", async () => {
  const board = await newBoard();
  const start = board.clock.now;
  const hours = (count) => start + count * 3_600_000;
  const kinds = ["ask", "fyi", "finding"];
  await seedTurns(
    board.db,
    Array.from({ length: 400 }, (_, hour) => ({
      kind: kinds[hour % 3],
      sent: { ack: hour % 2 },
      at: hours(hour),
      busy: hour % 5 === 0,
    })),
  );
  board.clock.now = hours(400);
  const periods = [
    [0, 400],
    [3, 9],
    [15, 39],
    [16, 207],
    [300, 399],
  ];
  const reports = () =>
    Promise.all(
      periods.map(([since, until]) =>
        board.admin.chainHealth({
          since: new Date(hours(since)).toISOString(),
          until: new Date(hours(until)).toISOString(),
        }),
      ),
    );
  const before = await reports();
  expect(before.map(({ turns }) => turns)).toEqual(periods.map(([since, until]) => until - since));
  for (const stored of [7, 14, 17]) {
    board.clock.advance(3_600);
    await board.admin.sweep();
    expect(await board.db.prepare("select count(*) as days from mail_days").first("days")).toBe(stored);
    expect(await reports()).toEqual(before);
  }
});
