// Runs ninety days of 300 tasks on a simulated clock, prunes each month to the last week, and prints the size.
// With --quick, only ten tasks a month go through the API and the others are copies of their rows. Nothing is then
// exported or audited.
//
//   node client/local/launcher/main.mjs test/bench/storage.ts [--quick]
import { audit } from "../../client/audit/audit.ts";
import { EXPORTED_TABLES } from "../../worker/store/backup/exported-tables.ts";
import { pruneNow } from "../support/exports.ts";
import { scriptedBoard } from "../support/scripted-board.ts";

const QUICK = process.argv.includes("--quick");
const [DAYS, TASKS] = [90, 300];
const DAY = 86_400;
const PER_PLAN = 10;

/** A goal, and a chain of children that each depend on the one before. */
function plan(name) {
  const outcome = "The supplier has confirmed the order. ".repeat(8);
  return Array.from({ length: PER_PLAN }, (_, part) => ({
    ...{ ref: `t${part}`, title: `Confirm order ${name}x${part}`, outcome },
    ...(part > 0 && { parent: "t0" }),
    ...(part > 1 && { dependsOn: [`t${part - 1}`] }),
  }));
}

async function workDay({ admin, clock }, worker, day, tasks) {
  const end = clock.now + DAY * 1000;
  await admin.sweep();
  for (let filed = 0; filed < tasks; filed += PER_PLAN) await admin.plan({ tasks: plan(`${day}x${filed}`) });
  for (let done = 0; done < tasks; done += 1) {
    const { id } = (await worker.claim()).allocation;
    clock.advance(200);
    await worker.step({ id, set: { asked: true }, spent: { usd: 0.1, tokens: 9_000 } });
    await worker.submit({ id, summary: "Confirmed." });
  }
  clock.now = Math.max(clock.now, end);
}

/** Copies the last plan's rows until the month has all its tasks, spread evenly over its days. */
async function copyMonth({ db, clock }) {
  const [[last]] = await db.prepare("select lastTaskId from board").raw();
  const copies = (30 * TASKS) / PER_PLAN - 1;
  const shifted = (table, name) => {
    if (name === "seq" || (name === "id" && table !== "tasks")) return "null";
    const isTask = ["id", "taskId", "parent", "twinHorizon"].includes(name) || table === "dependencies";
    if (isTask) return `"${name}" + n * ${PER_PLAN}`;
    return /^at$|[a-z]At$/.test(name) && name !== "wokenAt"
      ? `"${name}" + n * ${(DAY * 1000 * PER_PLAN) / TASKS}`
      : `"${name}"`;
  };
  for (const table of ["tasks", "dependencies", "allocations", "events", "seen_values", "comments", "spend"]) {
    const names = EXPORTED_TABLES.find(({ name }) => name === table).columns.map(({ name }) => name);
    const copy = `with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ${copies}),
        plan as materialized (select * from ${table} where ${table === "tasks" ? "id" : "taskId"} between ${last - PER_PLAN + 1} and ${last})
      insert into ${table} (${names.map((name) => `"${name}"`)}) select ${names.map((name) => shifted(table, name))} from copies cross join plan`;
    await db.prepare(copy).run();
  }
  await db
    .prepare(`insert into search_index (rowid, title, outcome) select id, title, outcome from tasks where id > ${last}`)
    .run();
  await db.prepare("update board set lastTaskId = (select max(id) from tasks)").run();
  clock.advance(29 * DAY);
}

async function pruneUnexported({ admin, clock }, seconds) {
  const { head: exportedThrough } = await admin.listEvents({ limit: 1 });
  const input = { before: new Date(clock.now - seconds * 1000).toISOString(), exportedThrough };
  let tasks = 0;
  for (let page; page !== null; ) {
    const reply = await admin.prune({ ...input, page });
    [tasks, page] = [tasks + reply.removed.tasks, reply.nextPage];
  }
  return { tasks };
}

const board = await scriptedBoard("2027-01-04T00:00:00Z");
try {
  const { admin, connect } = board;
  await admin.updatePolicy({ allowSelfAttested: true, defaultChecks: [{ kind: "state", key: "asked", op: "exists" }] });
  const worker = connect((await admin.createAgent({ name: "w1", role: "worker" })).token);
  const size = async () => `${((await admin.getStorage()).bytes / 1e6).toFixed(1)} MB`;
  for (let day = 30; day <= DAYS; day += 30) {
    if (QUICK) await workDay(board, worker, day, PER_PLAN).then(() => copyMonth(board));
    else for (let next = day - 29; next <= day; next += 1) await workDay(board, worker, next, TASKS);
    const before = await size();
    const { written } = board.meter;
    const { tasks } = await (QUICK ? pruneUnexported : pruneNow)(board, 7 * DAY);
    const cost = `${tasks} tasks removed, ${board.meter.written - written} rows written`;
    console.log(`Day ${day}: ${before} before the prune, ${await size()} after (${cost}).`);
  }
  const { total } = await admin.getSpend({ since: "2027-01-04T00:00:00Z" });
  console.log(`Spend: $${total.usd}.`);
  if (!QUICK) console.log(`Audit: ${(await audit(admin)).findings.length} findings.`);
} finally {
  await board.stop();
}
