import type { Allocation } from "../../protocol/allocations.ts";
import type { Brief } from "../../protocol/brief.ts";
import { CONFIRM_SECONDS, DEFAULT_LEASE_SECONDS } from "../../protocol/limits.ts";
import type { Input, Output } from "../../protocol/table.ts";
import { addressesOf } from "../../rules/mail/addressing.ts";
import { presentAllocation } from "../../rules/present.ts";
import { stopWaits } from "../../rules/projects/stops.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { withinDailyBudgets } from "../../store/projects/spend.ts";
import { type BriefRows, briefRows, briefRowsById } from "../../store/work/brief.ts";
import {
  type Claim,
  type ClaimFilter,
  grant,
  grantedId,
  holdsFewerThan,
  type QueueSummary,
  queueSummary,
  wakeTasks,
  wasGranted,
} from "../../store/work/claims.ts";
import { briefFor } from "./allocation.ts";
import { explainEmptyClaim } from "./empty-claim.ts";
import { judgeTwins, type TwinMerges } from "./merge-twins.ts";

/** What an idempotency record keeps of a claim, so that a replay gets a fresh brief. */
interface Granted {
  allocationId: number;
}

export function describeClaim(ctx: Context, filter: ClaimFilter, input: Input<"claim">): Claim {
  const { name, role, skills } = ctx.caller;
  if (role !== "worker" && role !== "verifier" && input.taskId === undefined) {
    refuseField("forbidden", "taskId", `the role ${role} takes no work, and verifies only a task that it names.`);
  }
  const leaseMs = Math.round((input.leaseSeconds ?? DEFAULT_LEASE_SECONDS) * 1000);
  return {
    ...filter,
    name,
    skills,
    kind: role === "worker" ? "work" : "verification",
    leaseMs,
    firstLeaseMs: input.confirm ? Math.min(leaseMs, CONFIRM_SECONDS * 1000) : leaseMs,
    nonce: ctx.services.randomId(),
    supervised: input.supervised ?? false,
    unseen: ctx.call.hasWaited || input.confirm === true,
  };
}

export function presentGrant(
  ctx: Context,
  allocationId: number,
  read: BriefRows,
): { allocation: Allocation; brief: Brief } {
  const draft = ctx.draft(read);
  const allocation = draft.allocation(allocationId);
  return {
    allocation: presentAllocation(allocation),
    brief: briefFor(draft, allocation, read.briefFacts),
  };
}

async function tryGrant(ctx: Context, wanted: Claim, twins?: TwinMerges): Promise<Output<"claim"> | undefined> {
  const { reply, read } = await ctx.commitAndRead(twins?.draft ?? ctx.draft(), {} as Granted, {
    requires: [
      holdsFewerThan(wanted.name, ctx.policy.allocationsPerAgent),
      withinDailyBudgets(wanted.project, ctx.now),
      ...(twins?.requires ?? []),
    ],
    writes: grant(wanted, twins),
    // Twins are merged into a task only as it is allocated.
    ensures: [twins && wasGranted(wanted)],
    when: wasGranted(wanted),
    fill: { "$.allocationId": grantedId(wanted) },
    reads: briefRows(grantedId(wanted)),
    // The doorbell wakes one waiter at a time, and there may be more to have.
    news: ({ allocations }) => ({
      queues: ctx.call.woken ? [wanted.kind] : [],
      dueAt: Math.min(...allocations.map(({ expiresAt }) => expiresAt)),
    }),
  });
  return reply && { ...presentGrant(ctx, reply.allocationId, read), unread: ctx.session.unread };
}

/** Acts on a queue that has something for the claim. With no reply, the queue has changed, and the claim looks again. */
async function take(
  ctx: Context,
  wanted: Claim,
  { best, unwoken }: QueueSummary,
  peek = false,
): Promise<Output<"claim"> | undefined> {
  if (peek && best !== "none") {
    if (ctx.call.woken) ctx.call.ring({ head: ctx.session.head, queues: [wanted.kind], agents: [] });
    return { allocation: null, waitingOn: [], claimable: true, unread: ctx.session.unread };
  }
  // A plain grant wakes tasks by itself.
  if (!peek && best !== "twinned") return tryGrant(ctx, wanted);
  if (unwoken) {
    await ctx.commit(ctx.draft(), {}, { writes: [wakeTasks(ctx.now)], repeatable: true });
    return undefined;
  }
  const twins = await judgeTwins(ctx, wanted);
  return twins && tryGrant(ctx, wanted, twins);
}

/** Looks at the queue once, and takes a task or waits. Returns nothing when it is worth another look. */
async function look(ctx: Context, input: Input<"claim">): Promise<Output<"claim"> | undefined> {
  const { taskId, labels = [], anyLabels = [], project = null } = input;
  const filter = { agent: ctx.me, taskId, labels, anyLabels, project, now: ctx.now };
  const { queue } = await ctx.load({ queue: queueSummary(filter) });
  const { caller, policy, call, session } = ctx;
  const wanted = describeClaim(ctx, filter, input);
  const { kind } = wanted;
  const full = queue.held >= policy.allocationsPerAgent;
  const able = !full && !call.abandoned && caller.status === "active";
  if (call.woken && !able) call.ring({ head: session.head, queues: [kind], agents: [] });
  if (full)
    refuse(
      "at_capacity",
      `You hold ${queue.held} allocation(s), and allocationsPerAgent allows ${policy.allocationsPerAgent}.`,
    );
  const stopped = policy.paused || stopWaits(session.stops, project, ctx.now).length > 0;
  if (able && !stopped && (queue.best !== "none" || queue.unwoken)) return take(ctx, wanted, queue, input.peek);

  // Of the waiters that could have the same tasks, the doorbell wakes one.
  const group = JSON.stringify([
    project,
    labels,
    anyLabels,
    taskId,
    caller.skills,
    queue.assigned ? caller.name : null,
  ]);
  const waited = await call.wait(
    { head: session.head, names: addressesOf(caller), queue: able ? { kind, filter: group } : undefined },
    session.unread > 0 && input.wakeOnMail !== false ? 0 : input.waitSeconds,
    queue.opensAt === null ? undefined : queue.opensAt - ctx.now,
  );
  if (waited) return undefined;
  return { allocation: null, waitingOn: await explainEmptyClaim(ctx, wanted), unread: session.unread };
}

export const claim: Handler<"claim"> = async (ctx, input) => {
  while (ctx.call.canGoOn) {
    const reply = await look(ctx, input);
    if (reply) return reply;
    ctx.refresh();
  }
  refuse("unavailable", "The queue kept changing under this claim. It was granted nothing.", { retryAfterSeconds: 1 });
};

claim.replay = async (ctx, { allocationId }: Granted) => ({
  ...presentGrant(ctx, allocationId, await ctx.load(briefRowsById(allocationId))),
  unread: ctx.session.unread,
});
