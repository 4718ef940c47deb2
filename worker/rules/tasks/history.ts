import { isDecision } from "../../protocol/comment-text.ts";
import type { Comment, CommentContent } from "../../protocol/comments.ts";
import type { BoardEvent, TaskChanges } from "../../protocol/events.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { DECIDERS } from "../../protocol/operation.ts";
import type { Input } from "../../protocol/table.ts";
import type { Draft } from "../draft.ts";
import type { TaskRow } from "../model.ts";
import { refuse, refuseField } from "../refusal.ts";
import { iso } from "../values.ts";

export type CommentRow = Omit<Comment, "createdAt"> & { createdAt: number };

/** How much has been decided on a task. */
export interface DecisionTotals {
  count: number;
  chars: number;
}

const NO_ANSWER = "Sent back with no answer.";

function content(kind: CommentContent["kind"], body: string, more: Partial<CommentContent> = {}): CommentContent {
  return { kind, body, question: more.question ?? null, file: more.file ?? null, line: more.line ?? null };
}

export function presentComment(row: CommentRow): Comment {
  return { ...row, createdAt: iso(row.createdAt) };
}

function saidIn({ type, data }: BoardEvent, wasEscalated: boolean): CommentContent[] {
  const { handoff, escalation, verification }: TaskChanges = ("changes" in data && data.changes) || {};
  const note = handoff ?? (type === "allocation.ended" && data.reason === "released" && data.note);
  // An escalation that only changes its reason asks nothing new.
  const question = type === "task.escalated" && !wasEscalated && escalation?.question;
  const summary = type === "task.submitted" && verification?.summary;
  return [
    ...(note ? [content("handoff", note)] : []),
    ...(question ? [content("question", question.text, { question })] : []),
    ...(summary ? [content("summary", summary)] : []),
    ...(type === "comment.added" ? [content(data.kind, data.body, data)] : []),
  ];
}

/** The comments that a draft's events hold. Taking them from the log means that no rule can forget to keep one. */
export function commentsOf({ events, tasks, actor, now }: Draft): Omit<CommentRow, "id">[] {
  return events.flatMap((event) =>
    saidIn(event as BoardEvent, tasks.get(event.taskId ?? 0)?.before?.status === "escalated").map((said) => ({
      taskId: event.taskId as number,
      author: actor.name,
      role: actor.role,
      ...said,
      createdAt: now,
    })),
  );
}

/** No brief cuts a decision, so one too many is refused. Coordinators stop at half, which leaves operators room. */
function expectRoom(draft: Draft, task: TaskRow, said: CommentContent, totals: DecisionTotals, field: string): void {
  const byOperator = draft.actor.role === "operator";
  const share = byOperator ? 1 : 0.5;
  const [count, chars] = [LIMITS.decisions * share, LIMITS.decisionChars * share];
  const added =
    said.body.length + (said.file?.length ?? 0) + (said.question ? JSON.stringify(said.question).length : 0);
  if (totals.count < count && totals.chars + added <= chars) return;
  refuseField(
    "over_limit",
    field,
    `task ${task.id} has ${totals.count} decisions of ${totals.chars} characters, and this adds ${added}. ` +
      `The role ${draft.actor.role} may add up to ${count} decisions and ${chars} characters, questions included.`,
    { hint: byOperator ? "Cancel it, and propose a task that sums up what was decided." : "Leave it to an operator." },
  );
}

/** Keeps what a resolution says, with the question that it replies to. */
export function recordResolution(
  draft: Draft,
  task: TaskRow,
  { action, guidance, reason }: Pick<Input<"resolve">, "action" | "guidance" | "reason">,
  totals: DecisionTotals,
): void {
  const question = task.escalation?.question;
  const why = reason?.trim() ? reason : undefined;
  const sendsBack = question !== undefined && action === "retry";
  // People also type their answer as the reason.
  const decided = guidance ?? (sendsBack ? why : undefined);
  if (decided) {
    const decision = content(question ? "answer" : "guidance", decided, { question });
    expectRoom(draft, task, decision, totals, guidance ? "guidance" : "reason");
    draft.log("comment.added", task, decision);
  } else if (sendsBack) {
    draft.log("comment.added", task, content("plain", NO_ANSWER, { question }));
  }
  if (why && why !== decided) draft.log("comment.added", task, content("plain", why));
}

/** Adds a comment, which is no progress and renews no lease. Returns why holders must re-read, if they must. */
export function addComment(
  draft: Draft,
  task: TaskRow,
  input: Omit<Input<"comment">, "id">,
  totals: DecisionTotals,
): { said: CommentContent; rereadReason?: string } {
  const { name, role } = draft.actor;
  const decides = DECIDERS.includes(role);
  const said = content(input.kind ?? (decides ? "guidance" : "plain"), input.body, input);
  const holder = draft.holder(task);
  if (said.line !== null && said.file === null) refuseField("invalid", "line", "name the file too.");
  if (!decides && isDecision(said)) refuseField("forbidden", "kind", "only operators and coordinators give guidance.");
  if (!decides && holder?.agent !== name)
    refuse("forbidden", `The role ${role} may comment only on a task that it holds.`, {
      hint: "Send a message to a coordinator instead.",
    });
  if (task.duplicateOf !== null)
    refuse("wrong_status", `Task ${task.id} is a duplicate of task ${task.duplicateOf}.`, {
      hint: `Comment on task ${task.duplicateOf}.`,
    });
  if (isDecision(said)) expectRoom(draft, task, said, totals, "body");
  draft.log("comment.added", task, said);
  if (!isDecision(said) && role !== "operator") return { said };
  const rereadReason = `${name} (${role}) commented on task ${task.id}.`;
  if (holder && holder.agent !== name) holder.rereadReason = rereadReason;
  return { said, rereadReason };
}
