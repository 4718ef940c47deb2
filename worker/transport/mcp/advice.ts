import type { Directive } from "../../protocol/allocations.ts";
import type { AttentionKind } from "../../protocol/attention.ts";
import type { OperationName, Output } from "../../protocol/table.ts";
import type { Task } from "../../protocol/tasks.ts";

const DIRECTIVES: Record<Directive, string> = {
  continue: "Take another step, or submit if the outcome is reached.",
  reread: "Call reread now, then try something else. Until you do, writes are refused.",
  finish: "Take no more steps: submit or escalate.",
  stop: "Stop working on this task: your allocation has ended.",
};

const DEFERRED = "Your request is noted. End your run now: the runner then carries it out.";

const NO_PROGRESS = "Only a new value in `set` is progress; a note or a changed path is not.";

const NEXT_FOR_ITEM: Partial<Record<AttentionKind, string>> = {
  question: "A question: resolve with action retry, and the answer as guidance.",
  escalation: "An escalation: read getTask, then resolve.",
  proposal: "A proposal: approve or reject. For one with taskIds, pass those and its etags to decide.",
  effect: "An effect: find out whether it happened, then pass that to resolve as effects.",
  verification: "A verification: claim its taskId, and give a verdict.",
  stranded: "A stranded task: amend what its detail names, or cancel it.",
  late: "A late task: getTask says what it waits on. Amend its priority or dueAt.",
};

function afterAttention({ items }: Output<"attention">): string {
  const kinds = [...new Set(items.map(({ kind }) => kind))];
  const next = kinds.map((kind) => NEXT_FOR_ITEM[kind] ?? `Only an operator can act on the kind ${kind}.`);
  return items.length > 0 ? [...next, "Pass an item's etag as ifMatch."].join(" ") : "Nothing needs a decision.";
}

function afterSubmit(reply: Output<"submit">): string {
  const failed = reply.checks.filter(({ result }) => result === "fail").map(({ id }) => id);
  const why = failed.length > 0 ? `Check ${failed.join(", ")} failed: see its evidence. ` : "";
  return why + (reply.directive ? `The task is not done. ${DIRECTIVES[reply.directive]}` : letGo(reply));
}

function afterSpawn(reply: Output<"spawn">): string {
  const approval = reply.children.some(({ status }) => status === "proposed") ? " They await approval." : "";
  return `Its children are filed.${approval} Do not wait for them. ${letGo(reply)}`;
}

function afterResolve({ task }: Output<"resolve">): string {
  if (!task.escalation) return `Task ${task.id} is ${task.status}.`;
  const raise = task.escalation.reason === "budget" ? " Resolve it again with larger totals in budget." : "";
  return `Task ${task.id} is escalated again, for ${task.escalation.reason}, and no worker will get it.${raise}`;
}

function letGo({ task, deferred }: { task: Task; deferred?: true }): string {
  if (deferred) return DEFERRED;
  return `Task ${task.id} is ${task.status}, and your allocation has ended. Leave it, and claim for more work.`;
}

function afterClaim(reply: Output<"claim">): string {
  if (!reply.allocation && reply.ended) return `${reply.ended} Claim again.`;
  const { allocation } = reply;
  if (!allocation)
    return "Nothing is free for you. waitingOn says what any open tasks wait on. Claim again with waitSeconds to wait for work.";
  const { id, kind, expiresAt } = allocation;
  const tools = kind === "work" ? "step and submit" : "verdict";
  return `Pass id ${id} to ${tools}. The lease lapses at ${expiresAt} unless a call such as heartbeat renews it.`;
}

function afterEffect({ effect, allowed, reason }: Output<"requestEffect">): string {
  if (!allowed) return `Do not make this change. ${reason}`;
  if (effect.onceKey === null) return "Make the change.";
  return `Make the change once, giving the provider this reply's onceKey as its idempotency key. Then call settleEffect with id ${effect.id} and ifMatch ${effect.etag}.`;
}

function afterPropose({ task, similar }: Output<"propose">): string {
  const waits = task.status === "proposed" ? " It awaits approval: do not start on it." : "";
  return `Task ${task.id} is ${task.status}.${waits}${similar.length > 0 ? " See whether a similar task covers it." : ""}`;
}

const ADVICE: { [Name in OperationName]?: (reply: Output<Name>) => string } = {
  claim: afterClaim,
  step: ({ directive, reason, applied, progress }) =>
    [reason, applied && !progress && NO_PROGRESS, DIRECTIVES[directive]].filter(Boolean).join(" "),
  heartbeat: (reply) => (reply.allocation.endedAt ? DIRECTIVES.stop : reply.rereadRequired ? DIRECTIVES.reread : ""),
  submit: afterSubmit,
  spawn: afterSpawn,
  resolve: afterResolve,
  attention: afterAttention,
  sendMessage: ({ message }) => (message.kind === "ask" ? "Work on meanwhile: a reply says when mail has come." : ""),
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
