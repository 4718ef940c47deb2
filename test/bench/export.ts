// Times `muster export` and `muster restore` on a large board, while a worker on a 5 s lease keeps stepping.
//
//   node client/local/launcher/main.mjs test/bench/export.ts [TASKS] [--no-restore]
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { EXPORTED_TABLES } from "../../worker/store/backup/exported-tables.ts";
import { startCli } from "../support/cli.ts";

const TASKS = Number(process.argv[2] ?? 100_000);
const COPIED_AT_ONCE = 5_000;

/** Finishes one task, and copies its rows until the board has `TASKS`. */
async function fill({ admin, board: { db } }, worker, verifier) {
  await admin.propose({ title: "Confirm order 1182", outcome: "The supplier has confirmed the order. ".repeat(8) });
  const { id } = (await worker.claim()).allocation;
  await worker.step({ id, set: { asked: true } });
  await worker.submit({ id, summary: "Confirmed." });
  const results = [{ checkId: "c1", result: "pass", evidence: "The ledger shows it." }];
  await verifier.verdict({ id: (await verifier.claim()).allocation.id, results });

  for (const table of ["tasks", "allocations", "events", "seen_values"]) {
    const key = table === "tasks" ? "id" : "taskId";
    const names = EXPORTED_TABLES.find(({ name }) => name === table).columns.map(({ name }) => name);
    const values = names.map((name) => (name === key ? "n" : name === "id" || name === "seq" ? "null" : `"${name}"`));
    const copy = db.prepare(`with recursive ids(n) as (select ?1 union all select n + 1 from ids where n < ?2)
      insert into ${table} (${names.map((name) => `"${name}"`)}) select ${values} from ids cross join ${table} where ${key} = 1`);
    for (let from = 2; from <= TASKS; from += COPIED_AT_ONCE)
      await copy.bind(from, Math.min(TASKS, from + COPIED_AT_ONCE - 1)).run();
  }
  await db.prepare("update board set lastTaskId = ?").bind(TASKS).run();
}

async function timed(cli, args) {
  const began = performance.now();
  const { code, stdout, stderr } = await cli.muster(args);
  if (code !== 0) throw new Error(stderr);
  const said = (stdout || stderr.trim().split("\n").at(-1)).split("\n")[0];
  console.log(`${args[0]}: ${((performance.now() - began) / 1000).toFixed(1)} s. ${said}`);
}

const [source, copy] = [await startCli(), await startCli()];
try {
  const { client: worker } = await source.agent("w1", "worker");
  await fill(source, worker, (await source.agent("v1", "verifier")).client);
  await source.admin.propose({ title: "Keep stepping", budget: { steps: 100_000, mutations: 100_000 } });
  const { id } = (await worker.claim({ leaseSeconds: 5 })).allocation;

  const file = join(source.home, "board.jsonl");
  let exporting = true;
  const exported = timed(source, ["export", file]).finally(() => (exporting = false));
  let steps = 0;
  for (; exporting; steps += 1) await worker.step({ id, set: { steps } }).then(() => setTimeout(250));
  await exported;
  console.log(`${(statSync(file).size / 1e6).toFixed(0)} MB. The worker kept its lease through ${steps} steps.`);
  if (!process.argv.includes("--no-restore")) await timed(copy, ["restore", file]);
} finally {
  await Promise.all([source.stop(), copy.stop()]);
}
