import type { Directive } from "../../protocol/allocations.ts";
import type { OperationName, Output } from "../../protocol/table.ts";
import type { Task } from "../../protocol/tasks.ts";

const DIRECTIVES: Record<Directive, string> = {
  continue: "Take another step, or submit if the outcome is reached.",
  reread: "Call reread now, then try something else. Until you do, writes are refused.",
  finish: "Take no more steps: submit or escalate.",
  stop: "Stop working on this task: it is escalated, and your allocation has ended.",
};

const DEFERRED = "Your request is noted. End your run now: the runner then carries it out.";

function letGo({ task, deferred }: { task: Task; deferred?: true }): string {
  if (deferred) return DEFERRED;
  return `Task ${task.id} is ${task.status}, and your allocation has ended. Leave it, and claim for more work.`;
}

function afterClaim({ allocation }: Output<"claim">): string {
  if (!allocation) return "Nothing is free for you; waitingOn says why. Claim again with waitSeconds to wait for work.";
  const { id, endedAt, kind, expiresAt } = allocation;
  if (endedAt) return `Allocation ${id} has ended. Claim again.`;
  const tools = kind === "work" ? "step and submit" : "verdict";
  return `Pass id ${id} to ${tools}. The lease lapses at ${expiresAt} unless a call such as heartbeat renews it.`;
}

function afterEffect({ effect, allowed }: Output<"requestEffect">): string {
  if (!allowed) return "Do not make this change: its onceKey is taken. The effect shown is the earlier one.";
  if (effect.onceKey === null) return "Make the change.";
  return `Make the change once, giving the provider the onceKey as its idempotency key. Then call settleEffect with id ${effect.id} and ifMatch ${effect.etag}.`;
}

function afterPropose({ task, similar }: Output<"propose">): string {
  const waits = task.status === "proposed" ? " It awaits approval: do not start on it." : "";
  return `Task ${task.id} is ${task.status}.${waits}${similar.length > 0 ? " See whether a similar task covers it." : ""}`;
}

const ADVICE: { [Name in OperationName]?: (reply: Output<Name>) => string } = {
  claim: afterClaim,
  step: ({ directive, reason }) => [reason, DIRECTIVES[directive]].filter(Boolean).join(" "),
  heartbeat: (reply) => (reply.allocation.endedAt ? DIRECTIVES.stop : reply.rereadRequired ? DIRECTIVES.reread : ""),
  submit: (reply) => (reply.directive ? `The task is not done. ${DIRECTIVES[reply.directive]}` : letGo(reply)),
  release: letGo,
  escalate: letGo,
  verdict: letGo,
  requestEffect: afterEffect,
  propose: afterPropose,
  continue: ({ deferred }) =>
    deferred ? DEFERRED : "No runner holds this allocation, so nothing will start you again. Work on, or release.",
  inbox: ({ messages }) =>
    messages.length > 0 ? `Once you have dealt with these, call inbox with handledThrough ${messages.at(-1)?.id}.` : "",
};

/** What the caller should do after this reply, in words. Empty when the reply speaks for itself. */
export function advise(name: OperationName, reply: object): string {
  const { unread = 0 } = reply as { unread?: number };
  const mail = unread > 0 && name !== "resume" ? `${unread} unread message(s): call inbox.` : "";
  return [ADVICE[name]?.(reply as never), mail].filter(Boolean).join(" ");
}
