import { DEFAULT_LEASE_SECONDS } from "../../protocol/limits.ts";
import type { Input, Output } from "../../protocol/table.ts";
import { addressesOf, EVERY_INBOX } from "../../rules/mail/addressing.ts";
import { presentAllocation } from "../../rules/present.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { type BriefRows, briefRows, briefRowsById } from "../../store/work/brief.ts";
import {
  type Claim,
  grant,
  grantedId,
  holdsFewerThan,
  queueSummary,
  supersededCandidates,
  wasGranted,
} from "../../store/work/claims.ts";
import { briefFor } from "./allocation.ts";
import { explainEmptyClaim } from "./empty-claim.ts";
import { mergeSupersededTwins } from "./merge-twins.ts";

/** What an idempotency record keeps of a claim, so that a replay gets a fresh brief. */
interface Granted {
  allocationId: number;
}

function describeClaim(ctx: Context, input: Input<"claim">): Claim {
  const { name, role } = ctx.caller;
  if (role !== "worker" && role !== "verifier" && input.taskId === undefined) {
    refuseField("forbidden", "taskId", `the role ${role} takes no work, and verifies only a task that it names.`);
  }
  return {
    agent: name,
    kind: role === "worker" ? "work" : "verification",
    taskId: input.taskId,
    project: input.project ?? null,
    labels: input.labels ?? [],
    leaseMs: Math.round((input.leaseSeconds ?? DEFAULT_LEASE_SECONDS) * 1000),
    now: ctx.now,
    maxActive: ctx.policy.maxActive,
    nonce: crypto.randomUUID(),
    supervised: input.supervised ?? false,
  };
}

function presentGrant(ctx: Context, { allocationId }: Granted, read: BriefRows): Output<"claim"> {
  const draft = ctx.draft(read);
  const allocation = draft.allocation(allocationId);
  return {
    allocation: presentAllocation(allocation),
    brief: briefFor(draft, allocation, read.briefFacts),
    unread: ctx.session.unread,
  };
}

async function tryGrant(ctx: Context, wanted: Claim): Promise<Output<"claim"> | undefined> {
  const { reply, read } = await ctx.commitAndRead(ctx.draft(), {} as Granted, {
    requires: [holdsFewerThan(wanted.agent, ctx.policy.allocationsPerAgent)],
    writes: grant(wanted),
    when: wasGranted(wanted),
    fill: { "$.allocationId": grantedId(wanted) },
    reads: briefRows(grantedId(wanted)),
    // The doorbell wakes one waiter at a time, and there may be more to have.
    news: ({ allocations }) => ({
      queues: ctx.call.woken ? [wanted.kind] : [],
      agents: allocations.some(({ endedAt, why }) => endedAt === null && why.twinsMerged.length > 0) ? EVERY_INBOX : [],
      dueAt: Math.min(...allocations.map(({ expiresAt }) => expiresAt)),
    }),
  });
  return reply && presentGrant(ctx, reply, read);
}

/**
 * The board is not always told that a waiting caller has gone, and a task granted to nobody would lose an attempt
 * when its lease lapsed. A caller that may be stopped at any time waits with `peek`, and then claims without a wait.
 */
async function peek(ctx: Context, wanted: Claim): Promise<Output<"claim"> | undefined> {
  const { candidates } = await ctx.load({ candidates: supersededCandidates(wanted) });
  if (candidates.length === 0) return undefined;
  if (ctx.call.woken) ctx.call.ring({ head: ctx.session.head, queues: [wanted.kind], agents: [] });
  return { allocation: null, waitingOn: [], claimable: true, unread: ctx.session.unread };
}

export const claim: Handler<"claim"> = async (ctx, input) => {
  const { queue } = await ctx.load({ queue: queueSummary(ctx.me, ctx.now) });
  const { caller, policy, call } = ctx;
  const wanted = describeClaim(ctx, input);
  const { kind, labels, taskId } = wanted;
  const full = queue.held >= policy.allocationsPerAgent;
  const able = !full && !call.abandoned && caller.status === "active";
  if (call.woken && !able) call.ring({ head: ctx.session.head, queues: [kind], agents: [] });
  if (full)
    refuse(
      "at_capacity",
      `You hold ${queue.held} allocation(s), and allocationsPerAgent allows ${policy.allocationsPerAgent}.`,
    );

  if (able && !policy.paused && queue[kind]) {
    const reply = await (input.peek ? peek : tryGrant)(ctx, wanted);
    if (reply) return reply;
    if (!input.peek) await mergeSupersededTwins(ctx, wanted);
  }
  const filter = JSON.stringify([wanted.project, labels, taskId, queue.assigned ? caller.name : null]);
  await ctx.waitAndRestart(
    { names: addressesOf(caller), queue: able ? { kind, filter } : undefined },
    ctx.session.unread > 0 && input.wakeOnMail !== false ? 0 : input.waitSeconds,
    queue.opensAt === null ? undefined : queue.opensAt - ctx.now,
  );
  return { allocation: null, waitingOn: await explainEmptyClaim(ctx, wanted), unread: ctx.session.unread };
};

claim.replay = async (ctx, stored: Granted) =>
  presentGrant(ctx, stored, await ctx.load(briefRowsById(stored.allocationId)));
