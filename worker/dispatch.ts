import * as exported from "./operations/index.ts";
import { replayNow } from "./operations/replays.ts";
import { settleDue } from "./operations/sweep/due.ts";
import { countableInput, recordInvalidCall } from "./operations/work/refusals.ts";
import { ROLES, type Role } from "./protocol/agents.ts";
import type { Problem } from "./protocol/problems.ts";
import { type Input, type OperationName, operations } from "./protocol/table.ts";
import { expectNotPaused } from "./rules/pause.ts";
import { askOf } from "./rules/presence.ts";
import { Refusal, refuse, refuseField } from "./rules/refusal.ts";
import { explainStale, StaleDecision } from "./rules/tasks/stale.ts";
import { fingerprint } from "./rules/values.ts";
import { attempt } from "./runtime/attempts.ts";
import { Call } from "./runtime/call.ts";
import { expectWithinProjects } from "./runtime/confinement.ts";
import type { Context } from "./runtime/context.ts";
import type { Services } from "./runtime/environment.ts";
import type { Handler } from "./runtime/handler.ts";
import type { RateLimiter } from "./runtime/rate-limit.ts";
import { Replay } from "./runtime/signals.ts";
import { validate } from "./runtime/validate.ts";
import { latestChanges } from "./store/log/changes.ts";
import type { Credential, Session } from "./store/session.ts";

const KEY_CHARS = 255;

type Countable = Parameters<typeof recordInvalidCall>[1];

const handlers: { [Name in OperationName]: Handler<Name> } = exported;

/** One call of an operation, from any transport. */
export interface Invocation {
  name: OperationName;
  credential: Credential;
  /** Reads the raw input. It is not called for a caller who is already known to be over the rate limit. */
  input: () => unknown;
  idempotencyKey?: string;
  /** The same on a client's own retries of one call, and on no other request. */
  callId?: string;
  signal?: AbortSignal;
  /** Called when the idempotency key already has a result, so that this call writes nothing. */
  onReplay?: () => void;
}

/** Refuses an unknown, hasty or paused caller, and one whose role may not call the operation, if one is named. */
function admitter(
  { name, credential }: { name?: OperationName; credential: Credential },
  services: Services,
  limiter: RateLimiter,
): (session: Session) => void {
  const roles: readonly Role[] = name ? operations[name].roles : ROLES;
  let counted = false;
  return ({ caller, policy }) => {
    if (!caller) refuse("unauthenticated", "The token is unknown or revoked.");
    if (!counted && credential.kind === "token" && caller.role !== "operator")
      limiter.count(credential.hash, policy.requestsPerMinute, services.now());
    counted = true;
    if (!roles.includes(caller.role))
      refuse("forbidden", `The role ${caller.role} may not call ${name}; ${roles.join(", ")} may.`);
    if (name) expectNotPaused(caller, name);
  };
}

function checkInput({ name, idempotencyKey }: Invocation, given: unknown): unknown {
  if (idempotencyKey !== undefined && (idempotencyKey === "" || idempotencyKey.length > KEY_CHARS)) {
    refuseField("invalid", "Idempotency-Key", `use 1 to ${KEY_CHARS} characters.`);
  }
  return validate(operations[name].input, given);
}

async function runOrReplay(
  ctx: Context,
  { name, onReplay }: Invocation,
  input: never,
  run?: () => Promise<object>,
): Promise<object> {
  const handler = handlers[name] as Handler<OperationName>;
  try {
    return await (run ? run() : handler(ctx, input));
  } catch (error) {
    if (error instanceof StaleDecision)
      throw explainStale(error, (await ctx.load({ changes: latestChanges(error.task.id) })).changes);
    if (error instanceof Refusal && ctx.onRefusal) throw await ctx.onRefusal(error);
    if (!(error instanceof Replay)) throw error;
    onReplay?.();
    const { problem } = error.result as { problem?: Problem };
    if (problem) throw new Refusal(problem.code, problem.detail, problem);
    const first = handler.replay ? await handler.replay(ctx, error.result as never) : ctx.complete(error.result);
    return replayNow(ctx, name, input, first);
  }
}

/** What a refused call counts for, if it is a write on an allocation. */
function countable(name: OperationName, given: unknown): Countable | undefined {
  const { method, path } = operations[name];
  return method === "POST" && path.startsWith("/v1/allocations/") ? countableInput.safeParse(given).data : undefined;
}

/** A paused agent is refused before its operation runs, but what it says that it spent is gone all the same. */
function refusePaused(call: Call, counted: Countable, refusal: Refusal): Promise<never> {
  return attempt(call, async (ctx) => {
    throw await recordInvalidCall(ctx, counted, refusal).catch((error: unknown) =>
      error instanceof Replay
        ? new Refusal("forbidden", refusal.message, { ...refusal.problem, spentCounted: true })
        : error,
    );
  });
}

/** Who may not call at all hears that, and nothing about the input. A holder's bad call counts like any that is refused. */
function refuseInput(call: Call, invocation: Invocation, given: unknown, error: unknown): Promise<object> {
  const { name, idempotencyKey: key } = invocation;
  const counted = countable(name, given);
  if (counted && key && key.length <= KEY_CHARS)
    call.options.idempotency = { key, request: fingerprint([name, counted, String(error)]) };
  return attempt(call, (ctx) =>
    runOrReplay(ctx, invocation, given as never, async () => {
      if (counted && error instanceof Refusal) throw await recordInvalidCall(ctx, counted, error);
      await ctx.load({});
      throw error;
    }),
  );
}

/** Authenticates, authorises, validates and runs an operation. It returns the reply or throws a `Refusal`. */
export async function execute(services: Services, limiter: RateLimiter, invocation: Invocation): Promise<object> {
  const { name, credential, idempotencyKey: key, signal } = invocation;
  if (credential.kind === "token") limiter.check(credential.hash, services.now());
  const admit = admitter(invocation, services, limiter);
  let given: unknown;
  let input: unknown;
  try {
    given = await invocation.input();
    input = checkInput(invocation, given);
  } catch (error) {
    return refuseInput(new Call(services, { credential, admit, settleDue }), invocation, given, error);
  }
  const idempotency =
    key === undefined || operations[name].method === "GET" ? undefined : { key, request: fingerprint([name, input]) };
  const admitWithInput = async (session: Session, call: Call): Promise<void> => {
    admit(session);
    const own = session.caller?.projects ?? [];
    if (own.length > 0) await expectWithinProjects(call, own, name, input as Record<string, unknown>);
    const ask = name === "claim" ? askOf(input as Input<"claim">) : undefined;
    if (session.caller) services.noteCaller?.(session.caller, ask);
  };
  const call = new Call(services, {
    credential,
    idempotency,
    callId: invocation.callId?.slice(0, KEY_CHARS),
    signal,
    admit: admitWithInput,
    settleDue,
  });
  const reply = await attempt(call, (ctx) => runOrReplay(ctx, invocation, input as never)).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.problem.reason !== "paused") throw error;
    const counted = countable(name, input);
    if (!counted?.spent) throw error;
    return refusePaused(new Call(services, { credential, idempotency, settleDue }, call.db), counted, error);
  });
  if (name === "updatePolicy") limiter.reset();
  return reply;
}

/** Authenticates a request that runs no operation, and returns the caller's role. */
export function identify(services: Services, limiter: RateLimiter, credential: Credential): Promise<Role> {
  if (credential.kind === "token") limiter.check(credential.hash, services.now());
  const admit = admitter({ credential }, services, limiter);
  return attempt(new Call(services, { credential, admit }), async (ctx) => {
    await ctx.load({});
    return ctx.caller.role;
  });
}
