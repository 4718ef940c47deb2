// What a fleet is billed for, from D1's own counts of rows. It prints the figures of docs/guides/deploy.md.
//
//   node client/local/launcher/main.mjs test/bench/costs.ts
import { exportText, restoreText } from "../support/exports.ts";
import { scriptedBoard } from "../support/scripted-board.ts";

const TASKS = 10;
const STEPS = 10;
const BILLED = ["requests", "doorbell", "read", "written"];
const FREE_A_DAY = { requests: 1e5, doorbell: 1e5, read: 5e6, written: 1e5 };
/** What the Paid plan's $5 includes each month, and the dollars for each further million. */
const PAID = { requests: [1e7, 0.3], doorbell: [1e6, 0.15], read: [25e9, 0.001], written: [5e7, 1] };

const board = await scriptedBoard("2027-01-04T09:00:00Z");
const { admin, clock, meter } = board;
const hire = async (name, role) => board.connect((await admin.createAgent({ name, role })).token);
const [worker, verifier] = [await hire("w1", "worker"), await hire("v1", "verifier")];

/** The mean cost of an action, with that of deleting its idempotency records a day later. */
async function measure(times, action) {
  const before = { ...meter };
  for (let round = 0; round < times; round += 1) await action(round);
  const acted = { ...meter };
  clock.advance(86_401);
  while ((await admin.sweep()).forgotten > 0);
  const total = { ...meter, requests: acted.requests, doorbell: acted.doorbell };
  const mean = Object.keys(meter).map((name) => [name, (total[name] - before[name]) / times]);
  return Object.fromEntries(mean);
}

let proposed = 0;
async function start() {
  proposed += 1;
  const outcome = `Order ${proposed} is confirmed by its supplier, and the ledger shows the confirmed delivery date. `;
  await admin.propose({ title: `Confirm order ${proposed}`, outcome: outcome.repeat(3) });
  return (await worker.claim()).allocation.id;
}

async function task(steps) {
  const id = await start();
  for (let step = 1; step <= steps; step += 1) {
    clock.advance(30);
    await worker.step({ id, set: { step }, note: "Asked the supplier.", spent: { tokens: 2_000, usd: 0.01 } });
  }
  await worker.submit({ id, summary: "The supplier has confirmed it." });
  const results = [{ checkId: "c1", result: "pass", evidence: "The ledger shows it." }];
  await verifier.verdict({ id: (await verifier.claim()).allocation.id, results });
}

/** The mean cost of an action that leaves no idempotency record, and comes every so many seconds. */
async function repeat(times, seconds, action) {
  const before = { ...meter };
  for (let round = 0; round < times; round += 1) {
    clock.advance(seconds);
    await action();
  }
  return Object.fromEntries(BILLED.map((name) => [name, (meter[name] - before[name]) / times]));
}

const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
const show = (value) => value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 1 : 0 });

try {
  const long = await measure(TASKS, () => task(STEPS));
  const copy = await scriptedBoard("2027-01-04T09:00:00Z");
  let text;
  const exported = await repeat(1, 0, async () => (text = await exportText(admin)));
  await restoreText(copy.admin, text).finally(copy.stop);
  const perTask = (cost) => Object.fromEntries(BILLED.map((name) => [name, cost[name] / TASKS]));
  const short = await measure(TASKS, () => task(1));
  const message = await measure(TASKS, async () => {
    const { message } = await admin.sendMessage({ to: "w1", kind: "fyi", body: "The supplier's line is down." });
    await worker.inbox();
    await worker.inbox({ handledThrough: message.id });
  });
  const idle = await repeat(10, 50, () => worker.claim({ waitSeconds: 50 }));
  const sweep = await repeat(12, 300, () => admin.sweep());
  const id = await start();
  const { head } = await admin.listEvents({ limit: 1 });
  const watch = await repeat(2, 0, () => admin.listEvents({ after: head, waitSeconds: 50 }));
  // What an open console reads again after a change: the log, and a page with its counts.
  const refresh = await repeat(2, 0, () =>
    Promise.all([admin.listEvents({ after: head - 1 }), admin.attention(), admin.listTasks(), admin.getDemand()]),
  );
  const heartbeat = await repeat(10, 30, () => worker.heartbeat({ id }));

  row(["Action", "Requests", "Doorbell calls", "Rows read", "Rows written"]);
  const actions = {
    "1-step task": short,
    "10-step task": long,
    message,
    heartbeat,
    "empty wait": idle,
    watch,
    refresh,
    sweep,
  };
  for (const [name, cost] of Object.entries({ ...actions, export: perTask(exported), restore: perTask(copy.meter) }))
    row([name, ...BILLED.map((measure) => show(cost[measure]))]);
  const sizes = [short.bytes, long.bytes, text.length / TASKS].map(show);
  console.log(`\nBytes kept for a 1-step and a 10-step task, and exported for the latter: ${sizes.join("; ")}\n`);

  // Each worker does a task in 20 minutes, heartbeating every 30 s. Workers wait when they are not working.
  row(["Workers", "Hours a day", "Verifiers", "Tasks a day", ...BILLED, "Share of Free", "Paid, a month"]);
  for (const [workers, hours, verifiers] of [
    [3, 8, 1],
    [10, 8, 1],
    [5, 24, 1],
    [20, 24, 2],
    [100, 24, 10],
    [500, 24, 50],
  ]) {
    const tasks = workers * hours * 3;
    const waits = ((workers * (24 - hours) + verifiers * 24) * 3_600) / 50;
    const counts = [
      [long, tasks],
      [heartbeat, tasks * 40],
      [idle, waits],
      // A runner watches its task, and hears of each step. One console is open, and refreshes at most once a second.
      [watch, ((workers * hours + 24) * 3_600) / 50 + tasks * STEPS],
      [refresh, Math.min(tasks * 15, hours * 3_600)],
      [sweep, 288],
    ];
    const day = BILLED.map((name) => counts.reduce((sum, [cost, count]) => sum + cost[name] * count, 0));
    const shares = BILLED.map((name, index) => day[index] / FREE_A_DAY[name]);
    const dollars = BILLED.reduce(
      (sum, name, index) => sum + (Math.max(0, day[index] * 30 - PAID[name][0]) / 1e6) * PAID[name][1],
      5,
    );
    const tightest = `${show(Math.max(...shares) * 100)}% (${BILLED[shares.indexOf(Math.max(...shares))]})`;
    row([workers, hours, verifiers, show(tasks), ...day.map(show), tightest, `$${dollars.toFixed(2)}`]);
  }
} finally {
  await board.stop();
}
