import { createExecutionContext, waitOnExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished } from "vitest";
import { createClient, isRefusal, operations } from "../../client/sdk/index.ts";
import { createApp } from "../../worker/transport/app.ts";
import { emptyStorage } from "./empty-storage.ts";
import { freePlan } from "./free-plan.ts";

// Far enough ahead that the doorbell's alarm, which runs on the real clock, never fires in a test.
const START = Date.parse("2100-01-04T09:00:00Z");

/** Fails the test when a reply is not what the table of operations promises. */
function checked(client) {
  const methods = Object.entries(operations).map(([name, { output }]) => [
    name,
    async (...args) => {
      const reply = await client[name](...args);
      expect(output.safeParse(reply).error, `the reply of ${name}`).toBeUndefined();
      return reply;
    },
  ]);
  return { ...client, ...Object.fromEntries(methods) };
}

const executions = [];
const settle = () => Promise.all(executions.splice(0).map(waitOnExecutionContext));

/** An empty board on real workerd and D1, with a clock that moves only when the test moves it. */
export async function newBoard({ policy, services = {}, secrets = {} } = {}) {
  // A test may replace its board, whose doorbell must first fall silent.
  await settle();
  await emptyStorage();
  const clock = {
    now: START,
    advance(seconds) {
      clock.now += seconds * 1000;
    },
  };
  // All boards share one database. A request or a loop that outlives its test must not write to the next test's.
  let finished = false;
  const shared = services.db ?? env.DB;
  const db = {
    prepare: (sql) => shared.prepare(sql),
    batch: (statements) => (finished ? new Promise(() => {}) : shared.batch(statements)),
  };
  const plan = freePlan(db, services.fetch ?? ((url, init) => globalThis.fetch(url, init)));
  const app = createApp({ now: () => clock.now, ...services, ...plan.services });
  onTestFinished(async () => {
    await settle();
    finished = true;
    expect([...plan.passed], "limits of the Free plan").toEqual([]);
  });

  const fetch = async (url, init) => {
    if (finished) throw new Error("This board's test has ended.");
    const execution = createExecutionContext();
    const response = await plan.invoke(url, () =>
      app.fetch(new Request(new URL(url, "http://board.test"), init), { ...env, ...secrets }, execution),
    );
    if (!finished) executions.push(execution);
    return response;
  };
  const connect = (token, options) =>
    checked(createClient({ url: "http://board.test", token, fetch, retries: 0, ...options }));
  const admin = connect(env.MUSTER_ADMIN_TOKEN);
  if (policy) await admin.updatePolicy(policy);

  let agents = 0;
  /** Adds an agent, and returns its client with its `name` and `token`. */
  const agent = async (role, settings = {}) => {
    agents += 1;
    const { agent, token } = await admin.createAgent({ name: `${role}${agents}`, role, ...settings });
    return { ...connect(token), name: agent.name, token };
  };
  /** Proposes as the operator, and returns the id. */
  const add = async (title, fields = {}) => (await admin.propose({ title, ...fields })).task.id;
  const task = async (id) => (await admin.getTask({ id })).task;
  const gates = async (id) => (await task(id)).waitingOn.map(({ gate }) => gate);

  let crew;
  /** Takes a task with review checks to done. */
  const finish = async (taskId, summary) => {
    crew ??= { worker: await agent("worker"), verifier: await agent("verifier") };
    await crew.worker.submit({ id: await take(crew.worker, taskId), summary });
    return judge(crew.verifier, taskId, "pass");
  };

  return { admin, agent, add, task, gates, finish, connect, fetch, clock, settle, db: env.DB };
}

/** Claims, and returns the allocation's id. */
export async function take(client, taskId, options = {}) {
  const claimed = await client.claim({ taskId, ...options });
  expect(claimed.allocation, JSON.stringify(claimed.waitingOn)).not.toBeNull();
  return claimed.allocation.id;
}

/** Claims a verification, and gives all its pending checks one result. Returns the task. */
export async function judge(verifier, taskId, result, evidence = `judged ${result}`) {
  const { allocation, brief } = await verifier.claim({ taskId });
  const pending = brief.submission.checks.filter(({ kind }) => kind === "review" || kind === "command");
  const results = pending.map(({ id }) => ({ checkId: id, result, evidence }));
  return (await verifier.verdict({ id: allocation.id, results })).task;
}

/** The problem document of a call that must be refused. */
export async function refusal(call) {
  const outcome = await call.then(
    (reply) => new Error(`expected a refusal, got ${JSON.stringify(reply)}`),
    (error) => error,
  );
  if (!isRefusal(outcome)) throw outcome;
  return outcome.problem;
}
