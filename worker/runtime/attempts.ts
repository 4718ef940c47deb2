import { refuse } from "../rules/refusal.ts";
import { Conflict, Transient } from "../store/failures.ts";
import { type Call, sleep } from "./call.ts";
import { Context } from "./context.ts";
import { blameSchema } from "./serving.ts";
import { Restart } from "./signals.ts";

const TRANSIENT_RETRIES = 2;
const LONGEST_BACKOFF_MS = 200;

/** Runs `work` until it commits or refuses: again after each conflict, on fresh data. */
export async function attempt<Value>(call: Call, work: (ctx: Context) => Promise<Value>): Promise<Value> {
  let transients = 0;
  while (call.canGoOn) {
    const ctx = new Context(call);
    try {
      return await work(ctx);
    } catch (error) {
      if (error instanceof Transient) {
        transients += 1;
        // The write may have committed. Only an idempotency record lets a second attempt tell.
        if (ctx.unrepeatable || transients > TRANSIENT_RETRIES)
          refuse("unavailable", "The database did not answer.", { retryAfterSeconds: 1 });
      } else if (error instanceof Conflict) {
        call.conflicts += 1;
        if (call.conflicts > 1) await sleep(Math.random() * Math.min(LONGEST_BACKOFF_MS, 2 ** call.conflicts * 2));
      } else if (!(error instanceof Restart)) {
        await blameSchema(call.db, error);
      }
    }
  }
  refuse("unavailable", "Too many changes at once got in this one's way. Nothing was written.", {
    retryAfterSeconds: 1,
  });
}
