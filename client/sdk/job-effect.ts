import type { Json } from "../../worker/protocol/common.ts";
import type { Effect } from "../../worker/protocol/effects.ts";
import type { Input, Output } from "../../worker/protocol/table.ts";
import { isOutage, isRefusal } from "./errors.ts";
import { toJson } from "./json.ts";
import { backoffMs, sleep } from "./time.ts";

/** `ran` is false only when the effect has happened already. */
export type EffectOutcome<Value> = { ran: true; value: Value; effect: Effect } | { ran: false; effect: Effect };

/**
 * Thrown by the function of `job.effect` to say that the change was certainly not made, which frees its key.
 * After any other error nobody knows, and a person must find out.
 *
 * @example if (response.status === 402) throw new DidNotHappen("The card was declined.");
 */
export class DidNotHappen extends Error {
  override readonly name = "DidNotHappen";
}

/** What an effect needs of its job. */
export interface EffectCalls {
  /** Aborts when the job ends. */
  signal: AbortSignal;
  request(input: Omit<Input<"requestEffect">, "id">): Promise<Output<"requestEffect">>;
  settle(input: Input<"settleEffect">): Promise<Output<"settleEffect">>;
  list(input: Input<"listEffects">): Promise<Output<"listEffects">>;
  release(input: Omit<Input<"release">, "id">): Promise<unknown>;
}

const NOTE_CHARS = 2_000;

/** Ends the job at no cost, and stops its handler. */
async function giveBack(calls: EffectCalls, error: Error): Promise<never> {
  await calls.release({ note: error.message, retryAfterSeconds: 0 });
  throw error;
}

async function askOnce(calls: EffectCalls, onceKey: string, target: string): Promise<Output<"requestEffect">> {
  for (let round = 0; ; round += 1) {
    try {
      const answer = await calls.request({ target, onceKey });
      // A retry can learn that the key was freed while its first answer was on the way.
      if (answer.allowed || answer.effect.happened !== false) return answer;
    } catch (error) {
      if (isRefusal(error, "forbidden") && error.problem.reason === "paused") return giveBack(calls, error);
      const waits = isRefusal(error, "unavailable") && error.problem.reason === "awaiting_go_ahead";
      if (!waits || calls.signal.aborted) throw error;
      await sleep(backoffMs(round, 250, 30_000), calls.signal);
    }
  }
}

/** Records that it happened. This caller knows, so it corrects someone who had settled it as not having happened. */
async function settleHappened(calls: EffectCalls, { id, taskId, onceKey }: Effect, result: Json): Promise<Effect> {
  try {
    return (await calls.settle({ id, happened: true, result })).effect;
  } catch (error) {
    if (!isRefusal(error, "version_changed")) throw error;
    const { effects } = await calls.list({ taskId, onceKey: onceKey ?? undefined, limit: 200 });
    const ifMatch = effects.find((effect) => effect.id === id)?.etag;
    return (await calls.settle({ id, happened: true, result, ifMatch })).effect;
  }
}

function clip(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).slice(0, NOTE_CHARS).toWellFormed();
}

/** Asks for a once-only effect, runs `fn` if the board allows it, and settles it. */
export async function runEffect<Value>(
  calls: EffectCalls,
  onceKey: string,
  target: string,
  fn: (key: string) => Value | Promise<Value>,
): Promise<EffectOutcome<Value>> {
  const { allowed, effect } = await askOnce(calls, onceKey, target);
  if (!allowed && effect.happened) return { ran: false, effect };
  if (!allowed) {
    const unknown = `Nobody knows yet whether effect ${effect.id} of task ${effect.taskId} happened.`;
    return giveBack(calls, new Error(`${unknown} This task waits until it is settled.`));
  }

  let value: Value;
  try {
    // The contract may have fixed another key.
    value = await fn(effect.onceKey ?? onceKey);
  } catch (error) {
    if (error instanceof DidNotHappen)
      await calls.settle({ id: effect.id, happened: false, result: { reason: clip(error) } });
    throw error;
  }
  // A result that cannot be stored must not leave the effect in doubt, nor pass for no result.
  const settleWhole = async (): Promise<Effect> => settleHappened(calls, effect, toJson(value, "result"));
  const settled = await settleWhole().catch((error: unknown) => {
    if (isOutage(error)) throw error;
    return settleHappened(calls, effect, isRefusal(error, "wrong_status") ? null : { notStored: clip(error) });
  });
  return { ran: true, value, effect: settled };
}
