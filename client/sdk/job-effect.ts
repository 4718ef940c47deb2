import type { Json } from "../../worker/protocol/common.ts";
import type { Effect } from "../../worker/protocol/effects.ts";
import type { Input, Output } from "../../worker/protocol/table.ts";
import { isOutage, isRefusal } from "./errors.ts";
import { backoffMs, sleep } from "./time.ts";

export type EffectOutcome<Value> = { ran: true; value: Value; effect: Effect } | { ran: false; effect: Effect };

/** What an effect needs of its job. */
export interface EffectCalls {
  /** Aborts when the job ends. */
  signal: AbortSignal;
  request(input: Omit<Input<"requestEffect">, "id">): Promise<Output<"requestEffect">>;
  settle(input: Input<"settleEffect">): Promise<Output<"settleEffect">>;
}

async function askOnce(calls: EffectCalls, onceKey: string, target: string): Promise<Output<"requestEffect">> {
  for (let round = 0; ; round += 1) {
    try {
      return await calls.request({ target, onceKey });
    } catch (error) {
      const waits = isRefusal(error, "unavailable") && error.problem.reason === "awaiting_go_ahead";
      if (!waits || calls.signal.aborted) throw error;
      await sleep(backoffMs(round, 250, 30_000), calls.signal);
    }
  }
}

/** Asks for a once-only effect, runs `fn` if the board allows it, and settles it. */
export async function runEffect<Value>(
  calls: EffectCalls,
  onceKey: string,
  target: string,
  fn: (key: string) => Value | Promise<Value>,
): Promise<EffectOutcome<Value>> {
  const { allowed, effect } = await askOnce(calls, onceKey, target);
  if (!allowed) return { ran: false, effect };
  const value = await fn(onceKey);
  const settle = (result?: Json): Promise<Output<"settleEffect">> =>
    calls.settle({ id: effect.id, happened: true, result });
  // A result that cannot be stored must not leave the effect in doubt.
  const settled = await settle(value as Json).catch((error: unknown) =>
    isOutage(error) ? Promise.reject(error) : settle(),
  );
  return { ran: true, value, effect: settled.effect };
}
