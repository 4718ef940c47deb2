// Runs ninety days of 300 tasks on a simulated clock, prunes each month to the last week, and prints the size.
//
//   node client/local/launcher/main.mjs test/bench/storage.ts [DAYS] [TASKS_A_DAY]
import { audit } from "../../client/audit/audit.ts";
import { pruneNow } from "../support/exports.ts";
import { scriptedBoard } from "../support/scripted-board.ts";

const [DAYS = 90, TASKS = 300] = process.argv.slice(2).map(Number);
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

async function workDay({ admin, clock }, worker, day) {
  const end = clock.now + DAY * 1000;
  await admin.sweep();
  for (let filed = 0; filed < TASKS; filed += PER_PLAN) await admin.plan({ tasks: plan(`${day}x${filed}`) });
  for (let done = 0; done < TASKS; done += 1) {
    const { id } = (await worker.claim()).allocation;
    clock.advance(200);
    await worker.step({ id, set: { asked: true }, spent: { usd: 0.1, tokens: 9_000 } });
    await worker.submit({ id, summary: "Confirmed." });
  }
  clock.now = Math.max(clock.now, end);
}

const board = await scriptedBoard("2027-01-04T00:00:00Z");
try {
  const { admin, connect } = board;
  await admin.updatePolicy({ allowSelfAttested: true, defaultChecks: [{ kind: "state", key: "asked", op: "exists" }] });
  const worker = connect((await admin.createAgent({ name: "w1", role: "worker" })).token);
  const size = async () => `${((await admin.getStorage()).bytes / 1e6).toFixed(1)} MB`;
  for (let day = 1; day <= DAYS; day += 1) {
    await workDay(board, worker, day);
    if (day % 30 !== 0) continue;
    const before = await size();
    const { written } = board.meter;
    const { tasks } = await pruneNow(board, 7 * DAY);
    const cost = `${tasks} tasks removed, ${board.meter.written - written} rows written`;
    console.log(`Day ${day}: ${before} before the prune, ${await size()} after (${cost}).`);
  }
  const { total } = await admin.getSpend({ since: "2027-01-04T00:00:00Z" });
  console.log(`Spend: $${total.usd}. Audit: ${(await audit(admin)).findings.length} findings.`);
} finally {
  await board.stop();
}
