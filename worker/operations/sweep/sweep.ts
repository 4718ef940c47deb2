import type { ProblemExtras } from "../../protocol/problems.ts";
import type { Output } from "../../protocol/table.ts";
import { Refusal } from "../../rules/refusal.ts";
import { fullness } from "../../rules/storage.ts";
import { earliest } from "../../rules/values.ts";
import { Call } from "../../runtime/call.ts";
import { IDEMPOTENCY_MS } from "../../runtime/context.ts";
import type { Services } from "../../runtime/environment.ts";
import type { Handler } from "../../runtime/handler.ts";
import { expireAttachments } from "../../store/attachments.ts";
import { noteFullness } from "../../store/storage/size.ts";
import { deleteOldIdempotencyRecords, nextSweepAt } from "../../store/sweep.ts";
import { postAttention } from "../attention/webhook.ts";
import { reviewChains } from "../mail/chains.ts";
import { fileDueSchedules } from "../schedules/filing.ts";
import { probeDue, SETTLED_PER_PASS, settleDue } from "./due.ts";

const PASSES = 8;
const EXPIRED_PER_SWEEP = 50;
const FORGOTTEN_PER_SWEEP = 2_000;

/** One bounded sweep. Its commits are guarded like any other, so two may run at once. */
export async function sweepBoard(
  services: Services,
  call = new Call(services, { credential: { kind: "board" } }),
): Promise<Output<"sweep">> {
  const probed = await probeDue(call);
  await fileDueSchedules(call);
  let settled = 0;
  for (let pass = 0, last = SETTLED_PER_PASS; pass < PASSES && last >= SETTLED_PER_PASS; pass += 1) {
    last = await settleDue(call);
    settled += last;
  }
  const reviewAt = await reviewChains(call);
  const postAt = await postAttention(call);
  const now = services.now();
  const size = fullness(call.db.sizeBytes, services.env.MUSTER_STORAGE_MB);
  const { forgotten, expired, next } = await call.db.batch([noteFullness(size, now)], {
    forgotten: deleteOldIdempotencyRecords(now - IDEMPOTENCY_MS, FORGOTTEN_PER_SWEEP),
    ...expireAttachments(now, EXPIRED_PER_SWEEP),
    next: nextSweepAt(),
  });
  const dueAt =
    forgotten === FORGOTTEN_PER_SWEEP || expired === EXPIRED_PER_SWEEP ? now : earliest(next, reviewAt, postAt);
  if (dueAt !== null) call.ring({ head: 0, queues: [], agents: [], dueAt });
  return { settled, probed, forgotten };
}

/** The sweep that a timer fires. When the board takes no writes there is nobody to refuse, so it comes back later. */
export async function sweepOnTimer(services: Services): Promise<void> {
  await sweepBoard(services).catch((error: unknown) => {
    const { reason, retryAfterSeconds } = error instanceof Refusal ? error.problem : ({} as ProblemExtras);
    if (reason === undefined || retryAfterSeconds === undefined) throw error;
    return services.bell.ring({ head: 0, queues: [], agents: [], dueAt: services.now() + retryAfterSeconds * 1000 });
  });
}

export const sweep: Handler<"sweep"> = async (ctx) => {
  await ctx.load({});
  return sweepBoard(ctx.services, ctx.call);
};
