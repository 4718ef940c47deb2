const results = [{ checkId: "c1", result: "pass", evidence: "Read it." }];

/** Takes a task of one step from proposal to done: by a verifier's review, or without one by a check of the board's. */
export async function wholeTask({ admin, worker, verifier }, title, timed = (_, call) => call()) {
  const checks = verifier ? undefined : [{ kind: "state", key: "ok", value: true }];
  await timed("propose", () => admin.propose({ title, checks }));
  const { id } = (await timed("claim", () => worker.claim())).allocation;
  await timed("step", () => worker.step({ id, set: { ok: true } }));
  let { task } = await timed("submit", () => worker.submit({ id }));
  if (verifier) ({ task } = await verifier.verdict({ id: (await verifier.claim()).allocation.id, results }));
  if (task.status !== "done") throw new Error(`Task ${task.id} is ${task.status}.`);
}

/** The same through one submit, which has the step and claims the next task. `id` is held, and so is what it returns. */
export async function taskInLoop({ admin, worker, verifier }, title, id) {
  const checks = verifier ? undefined : [{ kind: "state", key: "ok", value: true }];
  await admin.propose({ title, checks });
  let { task, next } = await worker.submit({ id, step: { set: { ok: true } }, next: true });
  if (verifier) ({ task } = await verifier.verdict({ id: (await verifier.claim()).allocation.id, results }));
  if (task.status !== "done") throw new Error(`Task ${task.id} is ${task.status}.`);
  return next.allocation.id;
}

/** Calls each everyday operation once, and returns what `measure` says of each, by name. */
export async function tour({ admin, worker, verifier }, measure) {
  const costs = {};
  const run = async (name, call) => {
    await measure();
    const reply = await call();
    costs[name] = await measure();
    return reply;
  };
  const title = "Mend part 7a of module 31b for the new ticket";
  const { task } = await run("propose", () => admin.propose({ title }));
  const { id } = (await run("claim", () => worker.claim())).allocation;
  await run("heartbeat", () => worker.heartbeat({ id }));
  await run("step", () => worker.step({ id, set: { commit: "abc" } }));
  await run("resume", () => worker.resume());
  await run("submit", () => worker.submit({ id }));
  const { allocation } = await run("claim a verification", () => verifier.claim());
  await run("verdict", () => verifier.verdict({ id: allocation.id, results }));
  await run("idle verifier", () => verifier.claim());
  await run("getTask", () => admin.getTask({ id: task.id }));
  await run("listTasks", () => admin.listTasks({ status: "queued" }));
  await run("search", () => admin.listTasks({ q: "mend ticket" }));
  await run("listTasks by a label", () => admin.listTasks({ label: "none" }));
  await run("listAllocations", () => admin.listAllocations());
  await run("listEvents", () => admin.listEvents({ after: 100 }));
  await run("a task's events", () => admin.listEvents({ taskId: task.id }));
  await run("attention", () => admin.attention());
  await run("a coordinator's resume", () => admin.resume());
  await run("sweep", () => admin.sweep());
  await run("cancel", async () => admin.cancel({ id: task.id - 1 }));
  await run("idle worker with a label", () => worker.claim({ labels: ["none"] }));
  await run("a whole task", () => wholeTask({ admin, worker }, title));
  await run("a whole task with a review", () => wholeTask({ admin, worker, verifier }, title));
  for (const [name, reviewer] of [
    ["a task in a loop", undefined],
    ["a task in a loop with a review", verifier],
  ]) {
    await admin.propose({ title: name, checks: reviewer ? undefined : [{ kind: "state", key: "ok", value: true }] });
    const held = (await worker.claim()).allocation;
    const next = await run(name, () => taskInLoop({ admin, worker, verifier: reviewer }, title, held.id));
    await admin.cancel({ id: (await admin.getAllocation({ id: next })).allocation.taskId });
  }
  return costs;
}
