import type { ReactNode } from "react";
import { isHold } from "../../../worker/protocol/tasks.ts";
import { type Budget, isOpen, LIMITS, type Status, type Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import type { Viewer } from "../board/viewer.ts";
import type { MaybeAction } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Field, TextField } from "../ui/fields.tsx";
import { errorText, plural } from "../ui/format.ts";
import { Markdown } from "../ui/markdown.tsx";
import { perform, toast } from "../ui/toasts.tsx";
import type { Values } from "../ui/values.ts";
import { reviewActions } from "../work/send-back.tsx";
import { BudgetFields, readBudgetChange } from "./budget.tsx";
import { mergeDialog } from "./look-alikes.tsx";
import { AmendDialog } from "./task-form.tsx";
import { VerdictDialog } from "./verdict-dialog.tsx";

/** A task to decide on. `ifMatch` holds the decision to what was on the screen. */
export interface Target {
  id: number;
  ifMatch: string;
}

export function targetOf(task: Task): Target {
  return { id: task.id, ifMatch: task.etag };
}

function nameOf(targets: Target[]): string {
  return targets.length === 1 ? `#${targets[0]?.id}` : plural(targets.length, "task");
}

/** Decides each task by itself, so that one refusal stops no other. It fails only if none was decided. */
async function decideEach(
  targets: Target[],
  did: string,
  decide: (target: Target) => Promise<unknown>,
): Promise<string> {
  if (targets.length === 1) return decide(targets[0] as Target).then(() => `${did} ${nameOf(targets)}.`);
  const decided: Target[] = [];
  const refusals: string[] = [];
  for (const target of targets) {
    await decide(target).then(
      () => decided.push(target),
      (error: unknown) => refusals.push(`#${target.id}: ${errorText(error)}`),
    );
  }
  const report = [...refusals.slice(0, 5), ...(refusals.length > 5 ? [`and ${refusals.length - 5} more.`] : [])].join(
    "\n",
  );
  if (decided.length === 0) throw new Error(report);
  if (refusals.length > 0) toast(report, "bad");
  return `${did} ${nameOf(decided)}.`;
}

interface Final {
  verb: string;
  did: string;
  warning: string;
  decide: (input: Target & { reason?: string }) => Promise<unknown>;
}

const FINALS = {
  reject: {
    verb: "Reject",
    did: "Rejected",
    warning: "This is final, and cancels open descendants.",
    decide: board.reject,
  },
  cancel: {
    verb: "Cancel",
    did: "Cancelled",
    warning: "This is final, and cancels open descendants.",
    decide: board.cancel,
  },
  done: {
    verb: "Override",
    did: "Marked as done",
    warning: "This marks it done without its checks, and is recorded as your override.",
    decide: (input) => board.resolve({ ...input, action: "done" }),
  },
} satisfies Record<string, Final>;

/** What cannot be undone takes its key, then Enter. */
function confirmFinal(targets: Target[], { verb, did, warning, decide }: Final): void {
  const title = `${verb} ${nameOf(targets)}`;
  const submit = (values: Values): Promise<string> =>
    decideEach(targets, did, (target) => decide({ ...target, reason: values.text("reason") }));
  openDialog(
    <FormDialog title={title} submit={title} danger onSubmit={submit}>
      <Field label="Reason" name="reason" placeholder="Optional" hint={warning} />
    </FormDialog>,
  );
}

function RetryDialog({
  targets,
  budget,
  question,
}: {
  targets: Target[];
  budget?: Budget;
  question?: string;
}): ReactNode {
  const retry = (values: Values): Promise<string> => {
    const change = { guidance: values.text("guidance"), budget: readBudgetChange(values, budget) };
    return decideEach(targets, question ? "Answered" : "Retried", async (target) => {
      const { task } = await board.resolve({ ...target, ...change, action: "retry" });
      if (task.escalation) toast(`#${task.id} escalated again at once. ${task.escalation.detail}`, "bad");
    });
  };
  const verb = question ? "Answer" : "Retry";
  return (
    <FormDialog title={`${verb} ${nameOf(targets)}`} submit={verb} wide onSubmit={retry}>
      {question && <Markdown>{question}</Markdown>}
      <TextField
        label="Guidance"
        name="guidance"
        required={Boolean(question)}
        maxLength={LIMITS.guidance}
        hint="The next worker reads this word for word. Ctrl+Enter sends it."
      />
      <BudgetFields label="New budget totals" name="budget" budget={budget} />
    </FormDialog>
  );
}

/** Some proposals and escalations are an operator's alone. */
export function mayDecide(viewer: Viewer, task?: Task): boolean {
  const reserved = task?.waitingOn.some(
    ({ gate, who }) => ["approval", "escalation"].includes(gate) && who === "operator",
  );
  return viewer.can("resolve") && (viewer.isOperator || !reserved);
}

/** The decisions that apply to tasks of one status, singly or in bulk. `task` is given when there is one. */
export function decisions(viewer: Viewer, status: Status, targets: Target[], task?: Task): MaybeAction[] {
  if (!viewer.can("resolve")) return [];
  const now = (did: string, decide: (target: Target) => Promise<unknown>) => () =>
    perform(() => decideEach(targets, did, decide));
  const question = task?.escalation?.question?.text;
  const retry = (): void => openDialog(<RetryDialog {...{ targets, question }} budget={task?.contract.budget} />);
  const reverify = now("Verifying again", (target) => board.resolve({ ...target, action: "reverify" }));
  const admits = mayDecide(viewer, task);
  // An operator accepts held work or sends it back, which leaves nothing for a retry or an override to add.
  const held = viewer.isOperator && isHold(task?.escalation?.reason);
  const [proposed, escalated] = [status === "proposed", status === "escalated" && admits && !held];
  return [
    proposed &&
      admits && {
        label: task?.lesson ? "Make it a rule" : "Approve",
        key: "a",
        tone: "primary",
        run: now("Approved", board.approve),
      },
    proposed && { label: "Reject", key: "r", run: () => confirmFinal(targets, FINALS.reject) },
    escalated && { label: question ? "Answer" : "Retry", key: "r", tone: "primary", run: retry },
    escalated && !question && { label: "Reverify", key: "v", run: reverify },
    escalated && viewer.isOperator && { label: "Mark done", key: "d", run: () => confirmFinal(targets, FINALS.done) },
    status === "duplicate" && { label: "Unmerge", key: "u", run: now("Unmerged", board.unmerge) },
    isOpen(status) && !proposed && { label: "Cancel", key: "c", run: () => confirmFinal(targets, FINALS.cancel) },
  ];
}

/** What this viewer can decide about one task as it stands. */
export function verdicts(viewer: Viewer, task: Task): MaybeAction[] {
  return [...reviewActions(viewer, task), ...decisions(viewer, task.status, [targetOf(task)], task)];
}

/** All that this viewer can do to one task. */
export function taskActions(viewer: Viewer, task: Task): MaybeAction[] {
  if (!viewer.can("amend")) return [];
  const { status } = task;
  const judgeable =
    status === "verifying" &&
    task.verification?.checks.some(({ kind, result }) => result === "pending" && ["review", "command"].includes(kind));
  const mergeable = ["proposed", "queued", "escalated"].includes(status) && !task.lesson;
  return [
    judgeable && { label: "Verify", key: "v", tone: "primary", run: () => openDialog(<VerdictDialog task={task} />) },
    ...verdicts(viewer, task),
    mergeable && { label: "Merge", key: "m", run: async () => openDialog(await mergeDialog(task)) },
    isOpen(status) && { label: "Amend", key: "e", run: () => openDialog(<AmendDialog task={task} />) },
  ];
}
