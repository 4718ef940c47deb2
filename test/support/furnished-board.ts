import { env } from "cloudflare:workers";
import { ROLES } from "../../worker/protocol/agents.ts";
import { EXPORTED_TABLES } from "../../worker/store/backup/exported-tables.ts";
import { newBoard, take } from "./board.ts";
import { meter } from "./meter.ts";

/** A board whose `cost()` tells what D1 has done since the last call. Its waits end at once. */
export async function meteredBoard(options) {
  const { db, take: cost } = meter(env.DB);
  const bell = { ring: async () => {}, wait: async () => false };
  const fetch = async () => new Response("{}");
  return { ...(await newBoard({ ...options, services: { db, bell, fetch } })), cost };
}

/** Copies the tables, and returns the function that puts them back. Task ids go on rising: the search index keeps the old ones. */
async function checkpoint(db) {
  const run = (statements) => db.batch(statements.map((sql) => db.prepare(sql)));
  const tables = ["sqlite_sequence", "upkeep", ...EXPORTED_TABLES.map(({ name }) => name)];
  await run(tables.map((name) => `create table saved_${name} as select * from ${name}`));
  return () =>
    run([
      "update saved_board set lastTaskId = (select lastTaskId from board)",
      ...tables.toReversed().map((name) => `delete from ${name}`),
      ...tables.map((name) => `insert into ${name} select * from saved_${name}`),
    ]);
}

/**
 * A board with an agent of each role, a task in each status, allocations 1 (work) and 3 (verification) live, and
 * an effect and a message. `rewind` undoes all that has happened since.
 */
export async function furnishedBoard() {
  const board = await meteredBoard({ policy: { requestsPerMinute: 1e9, allocationsPerAgent: 3, maxDepth: 3 } });
  const { admin, add } = board;
  const agents = {};
  for (const role of ROLES) agents[role] = await board.agent(role, { name: role, factPrefixes: ["a", "c"] });
  const { worker, verifier } = agents;

  const held = await take(worker, await add("Active"));
  const submitted = await add("Verifying");
  await worker.submit({ id: await take(worker, submitted) });
  await take(verifier, submitted);
  await worker.escalate({ id: await take(worker, await add("Escalated")) });
  await worker.propose({ title: "Proposed" });
  await admin.merge({ id: await add("Duplicate"), into: await add("Queued") });
  await worker.requestEffect({ id: held, target: "db:staging" });
  await worker.sendMessage({ to: "coordinator", kind: "ask", body: "Is it ready?" });

  const known = { ids: [1, 2, 3, 4, 5, 6], words: [...ROLES, "c1", "src/a.ts"] };
  return { ...board, agents, known, rewind: await checkpoint(board.db) };
}
