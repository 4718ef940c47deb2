// A small board with rows in every exported table and a task in every status, and all that its API shows of it.
import { partsOf } from "./attachments.ts";
import { pruneNow } from "./exports.ts";

/** Text that a careless copy would change. */
const AWKWARD = 'It\'s "quoted"; -- \\ \r\n\ttabbed \u2028 é 漢字 😀 {"not":"json"}';

async function hire({ admin, connect }, name, role, settings = {}) {
  const { token } = await admin.createAgent({ name, role, ...settings });
  return { ...connect(token), token };
}

async function planTasks(admin) {
  const checks = [{ kind: "fact", key: "ci/{task}", value: "green" }];
  const { refs } = await admin.plan({
    tasks: [
      { ref: "refund", title: "Refund order 1182", parent: "goal", scope: ["payments:refunds"] },
      { ref: "goal", title: "Close the quarter", outcome: AWKWARD, constraints: [AWKWARD], budget: { usd: 5 } },
      { ref: "twin", title: "Build the report", checks },
      { ref: "build", title: "Build the report", checks },
      { ref: "send", title: "Send the report", dependsOn: ["build"], labels: ["mail"], priority: 1 },
      { ref: "ask", title: "Pick a supplier", dedupKey: "supplier" },
      { ref: "drop", title: "Print the ledger" },
      { ref: "audit", title: "Audit the ledger" },
    ],
  });
  await admin.amend({ id: refs.goal, reason: "For the auditor.", addConstraints: ["Keep the logs."] });
  await admin.putProject({ name: "shop", constraints: [AWKWARD], dailyBudget: { usd: 50, timeZone: "Europe/Berlin" } });
  await admin.reportSpend({ project: "shop", spent: { usd: 0.25 } });
  await admin.cancel({ id: refs.drop, reason: "Nobody reads it." });
  await admin.propose({ title: "Fix the rounding error in the invoice totals" });
  await admin.propose({ title: "Fix the rounding error in invoice totals" });
  return refs;
}

function importTask(admin) {
  const source = { system: "beads", id: "bd-7" };
  const originals = [{ source, part: 0, text: AWKWARD }];
  return admin.importTasks({ records: [{ source, title: "File the returns", status: "done" }], originals });
}

async function workTasks({ admin }, { w1, w2, v1, ci }, refs) {
  const take = async (agent, taskId) => (await agent.claim({ taskId })).allocation.id;
  await w1.submit({ id: await take(w1, refs.build), summary: "Built." });
  await ci.reportFact({ key: `ci/${refs.build}`, value: "green", version: 1798205993000123 });
  await ci.reportFact({ key: "ci/ratio", value: { nested: [1.5, null, AWKWARD] }, version: 0.1 + 0.2 });
  await w1.escalate({ id: await take(w1, refs.ask), question: { text: "Which one?", options: ["A", "B"] } });
  await w1.submit({ id: await take(w1, refs.audit) });
  await take(v1, refs.audit);
  await admin.reject({ id: (await w2.propose({ title: "Rewrite it all" })).task.id, reason: "No." });
  await w2.propose({ title: "Tidy the archive" });

  const id = await take(w1, refs.refund);
  await w1.step({ id, set: { order: 1181 } });
  await w1.step({ id, set: { order: 1182, note: AWKWARD }, spent: { tokens: 900, usd: 0.012345 } });
  const { effect } = await w1.requestEffect({ id, target: "payments:refunds", onceKey: "refund-1182" });
  await w1.settleEffect({ id: effect.id, happened: true, result: { receipt: "r-77" } });
  await w1.attach({ id: refs.refund, allocationId: id, key: "run", kind: "transcript", parts: await partsOf(AWKWARD) });
  await w1.requestEffect({ id, target: "payments:refunds", onceKey: "refund-1182" });
  await w1.saveNotes({ text: AWKWARD });
  await w1.saveCursor({ name: "mailer", seq: 3 });
  return id;
}

/** Leaves a once-only key that has outlived its task. */
async function payAndPrune({ admin, clock }, { w1 }) {
  const { task } = await admin.propose({ title: "Pay the deposit" });
  const { id } = (await w1.claim({ taskId: task.id })).allocation;
  const { effect } = await w1.requestEffect({ id, target: "payments:deposits", onceKey: "deposit-7" });
  await w1.settleEffect({ id: effect.id, happened: true, result: { receipt: AWKWARD } });
  await admin.cancel({ id: task.id });
  clock.advance(120);
  await pruneNow({ admin, clock }, 60);
}

/** Goes round until the chain is held, which raises an alarm. */
async function talk({ admin }, { w1, w2 }) {
  await admin.updatePolicy({ idleHops: 2 });
  let { message } = await w1.sendMessage({ to: "w2", kind: "ask", body: AWKWARD });
  for (let hop = 0; hop < 10 && !message.held; hop += 1) {
    const [agent, to] = hop % 2 === 0 ? [w2, "w1"] : [w1, "w2"];
    await agent.inbox();
    ({ message } = await agent.sendMessage({ to, kind: "ask", body: `And then ${hop}?`, replyTo: message.id }));
  }
}

/** `board` is `{ admin, connect, clock }`. Returns the agents, the plan's ids, and the allocation that w1 holds. */
export async function fillBoard(board, { pruned = false } = {}) {
  const { admin, clock } = board;
  const agents = {
    w1: await hire(board, "w1", "worker"),
    w2: await hire(board, "w2", "worker"),
    v1: await hire(board, "v1", "verifier"),
    ci: await hire(board, "ci", "reporter", { factPrefixes: ["ci/"] }),
    gone: await hire(board, "gone", "worker"),
  };
  await admin.revokeAgent({ name: "gone" });
  if (pruned) await payAndPrune(board, agents);
  await talk(board, agents);
  clock.advance(2 * 86_400);
  await admin.chainHealth();
  await admin.sweep();
  const refs = await planTasks(admin);
  await importTask(admin);
  await admin.setSchedule({ name: "close", cron: "0 9 1 1 *", paused: true, task: { title: AWKWARD } });
  return { agents, refs, held: await workTasks(board, agents, refs) };
}

async function attachmentsOf(admin, tasks) {
  const lists = await Promise.all(tasks.map(({ id }) => admin.listAttachments({ id })));
  const all = lists.flatMap(({ attachments }) => attachments);
  return Promise.all(
    all.map(async ({ id, taskId }) => (await admin.getAttachment({ id: taskId, attachmentId: id })).parts),
  );
}

/** What the API shows of the board's stored state. It leaves out `waitingOn`, whose wording may change. */
export async function viewBoard(admin, w1) {
  const { tasks } = await admin.listTasks({ limit: 200 });
  const { cursors, notes } = await w1.resume();
  return {
    tasks: tasks.map(({ waitingOn: _waitingOn, ...task }) => task),
    contracts: await Promise.all(tasks.map(async ({ id }) => (await admin.listContracts({ id })).contracts)),
    attachments: await attachmentsOf(admin, tasks),
    allocations: (await admin.listAllocations()).allocations,
    effects: (await admin.listEffects()).effects,
    keptKeys: (await admin.listEffects({ onceKey: "deposit-7" })).effects,
    projects: (await admin.listProjects()).projects,
    spend: (await admin.getSpend({ by: "project" })).rows,
    comments: await Promise.all(tasks.map(async ({ id }) => (await admin.listComments({ id })).comments)),
    facts: (await admin.listFacts()).facts,
    events: (await admin.listEvents({ limit: 500 })).events,
    messages: (await admin.listMessages()).messages,
    turns: (await admin.chainHealth()).turns,
    agents: (await admin.listAgents()).agents.map(({ lastSeenAt: _lastSeenAt, ...agent }) => agent),
    schedules: (await admin.listSchedules()).schedules,
    policy: (await admin.getPolicy()).policy,
    found: (await admin.listTasks({ q: "ledger" })).tasks.map(({ id }) => id),
    ...{ cursors, notes },
  };
}
