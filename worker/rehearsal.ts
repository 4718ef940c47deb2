// V8 compiles a function when it is first called, which would take an isolate's first request far past the Free plan's
// 10 ms of CPU. Start-up may take a second, so the Worker runs its everyday calls then, on answers that the build recorded.
import { execute } from "./dispatch.ts";
import { type Input, type OperationName, type Output, operations } from "./protocol/table.ts";
import { NOBODY } from "./rules/presence.ts";
import { credentialFor } from "./runtime/credentials.ts";
import type { Env, Services } from "./runtime/environment.ts";
import { RateLimiter } from "./runtime/rate-limit.ts";
import type { Credential } from "./store/session.ts";
import type { App } from "./transport/app.ts";
import { gatherInput } from "./transport/input.ts";
import type { Exchange } from "./transport/mcp/call.ts";
import { rehearseMcp } from "./transport/mcp/rehearsal.ts";

/** The tokens of the agents that the calls use. */
type Cast = Record<"worker" | "verifier", string>;

/** The rows of each statement of each batch, in order. */
export type Recording = object[][][];

const NOW = Date.parse("2027-01-04T09:00:00Z");
const ADMIN_TOKEN = "rehearsal";

let ids = 0;

/** A board that reaches nothing but `db`. Start-up allows no I/O, timer or random value. */
function stage(db: D1Database) {
  const nothing = async (): Promise<void> => undefined;
  const services: Services = {
    env: { MUSTER_ADMIN_TOKEN: ADMIN_TOKEN } as Env,
    db,
    bell: {
      ring: nothing,
      sight: nothing,
      wait: async () => false,
      asking: async () => [],
      presence: async () => NOBODY,
    },
    now: () => NOW,
    randomId: () => `id${++ids}`,
    fetch: () => Promise.reject(new Error("A rehearsal fetches nothing.")),
    defer: nothing,
  };
  const limiter = new RateLimiter();
  const credentialOf = (token: string): Credential => credentialFor(services.env, token);
  return {
    exchange: (token: string): Exchange => ({ services, limiter, credential: credentialOf(token) }),
    call: <Name extends OperationName>(token: string, name: Name, input: Input<Name>): Promise<Output<Name>> =>
      execute(services, limiter, {
        name,
        credential: credentialOf(token),
        input: () => input,
        idempotencyKey: services.randomId(),
      }) as Promise<Output<Name>>,
  };
}

/** Readies an empty board for `rehearse`. Only the build runs it. */
export async function gatherCast(db: D1Database): Promise<Cast> {
  const { call } = stage(db);
  await call(ADMIN_TOKEN, "updatePolicy", { allowSelfAttested: true });
  const hire = async (role: keyof Cast): Promise<string> =>
    (await call(ADMIN_TOKEN, "createAgent", { name: role, role })).token as string;
  return { worker: await hire("worker"), verifier: await hire("verifier") };
}

/** Takes two tasks from proposal to done. */
export async function rehearse(db: D1Database, { worker, verifier }: Cast): Promise<void> {
  const { call, exchange } = stage(db);
  const spent = { tokens: 1, usd: 0.01 };
  await call(ADMIN_TOKEN, "propose", { title: "Mend the form", checks: [{ kind: "state", key: "ok", value: true }] });
  await call(ADMIN_TOKEN, "propose", { title: "Test the form", outcome: "It has a test.", scope: ["test/**"] });

  const first = (await call(worker, "claim", {})).allocation?.id as number;
  await call(worker, "heartbeat", { id: first });
  await rehearseMcp(exchange(worker), "step", { id: first, set: { tried: 1 }, idempotencyKey: "mcp" });
  const { next } = await call(worker, "submit", { id: first, step: { set: { ok: true } }, next: true });

  const second = next?.allocation.id as number;
  await call(worker, "step", { id: second, set: { commit: "a" }, changed: ["test/form.ts"], note: "Wrote it.", spent });
  await call(worker, "submit", { id: second, summary: "Tested." });
  await call(worker, "claim", {});
  const review = (await call(verifier, "claim", {})).allocation?.id as number;
  await call(verifier, "verdict", { id: review, results: [{ checkId: "c1", result: "pass", evidence: "Read it." }] });

  await call(worker, "inbox", {});
  await call(ADMIN_TOKEN, "listEvents", { limit: 1 });
  await call(ADMIN_TOKEN, "attention", {});
  await call(ADMIN_TOKEN, "sweep", {});
}

/** Start-up can make no body, so a preflight stands for a request. It also has Hono build its router. */
async function rehearseHttp(app: App): Promise<void> {
  const headers = { origin: "https://page.invalid", authorization: "Bearer none", "content-length": "0" };
  const request = new Request("https://board.invalid/v1/allocations/1/steps", { method: "OPTIONS", headers });
  await app.fetch(request);
  await gatherInput(operations.step, request, { id: "1" });
}

/** Rehearses on a database that only plays back what the build's answered, whoever asks. */
export async function warmUp(app: App, batches: Recording): Promise<void> {
  const db = {
    prepare: () => ({ bind: () => undefined }),
    batch: async () => batches.shift()?.map((results) => ({ results, meta: {} })),
  };
  await rehearse(db as unknown as D1Database, { worker: "worker", verifier: "verifier" });
  await rehearseHttp(app);
}
