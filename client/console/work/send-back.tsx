import { X } from "lucide-react";
import type { ReactNode } from "react";
import { REVIEW_LIMITS } from "../../../worker/protocol/review.ts";
import { isHold } from "../../../worker/protocol/tasks.ts";
import type { Output, Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import type { Viewer } from "../board/viewer.ts";
import { BudgetFields, readBudgetChange } from "../tasks/budget.tsx";
import { TaskLink, TaskLinks } from "../tasks/marks.tsx";
import type { MaybeAction } from "../ui/actions.tsx";
import { closeDialog, Dialog, FormDialog, openDialog } from "../ui/dialog.tsx";
import { Field, TextField } from "../ui/fields.tsx";
import { Fold } from "../ui/fold.tsx";
import { plural } from "../ui/format.ts";
import { Code, numbered, Section } from "../ui/layout.tsx";
import { perform } from "../ui/toasts.tsx";
import type { Values } from "../ui/values.ts";
import { type Draft, dropDrafts, useDrafts } from "./drafts.ts";
import { lineName } from "./line-comment.tsx";

function isDoneWork({ status, lesson, reverts }: Task): boolean {
  return status === "done" && !lesson && !reverts;
}

/** An escalated task that never submitted has no work to send back, and is retried. */
export function maySendBack(viewer: Viewer, task: Task): boolean {
  return viewer.can("sendBack") && (isDoneWork(task) || (task.status === "escalated" && task.verification !== null));
}

function DraftList({ drafts }: { drafts: Draft[] }): ReactNode {
  if (drafts.length === 0) return null;
  return (
    <Section title={`With ${plural(drafts.length, "comment")} on lines`}>
      <ul className="rows">
        {numbered(drafts).map(([key, draft]) => (
          <li key={key} className="line-up">
            <span className="prose grow">
              <Code>{draft.file}</Code> <span className="muted">{lineName(draft)}:</span> {draft.text}
            </span>
            <button type="button" className="icon" aria-label="Remove this comment" onClick={() => dropDrafts([draft])}>
              <X />
            </button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function SendBackDialog({ task }: { task: Task }): ReactNode {
  const { id, etag, contract } = task;
  const drafts = useDrafts(id);
  const send = async (values: Values): Promise<string> => {
    const { task: next, heldUp } = await board.sendBack({
      ...{ id, ifMatch: etag, remark: values.text("remark"), budget: readBudgetChange(values, contract.budget) },
      lines: drafts.map(({ file, line, side, text }) => ({ file, line, side, text })),
    });
    dropDrafts(drafts);
    const waiting = heldUp.length > 0 ? `, and holds up ${plural(heldUp.length, "task")}` : "";
    return `Sent #${id} back.${next.id === id ? "" : ` #${next.id} will rework it${waiting}.`}`;
  };
  const hint = task.status === "done" ? "A new task reworks it, on top of what landed." : "The task is tried again.";
  return (
    <FormDialog title={`Send #${id} back`} submit="Send back" wide onSubmit={send}>
      <TextField
        label="What to change"
        name="remark"
        required={drafts.length === 0}
        maxLength={REVIEW_LIMITS.remarkChars}
        hint={`${hint} Ctrl+Enter sends it.`}
      />
      <DraftList drafts={drafts} />
      <Fold summary="Change the budget">
        <BudgetFields label="New budget totals" name="budget" budget={contract.budget} />
      </Fold>
    </FormDialog>
  );
}

function AfterRevert({ task, builtOn, heldUp }: Output<"revert">): ReactNode {
  return (
    <Dialog title={`#${task.id} will take it out`}>
      <div className="form-body">
        {builtOn.length > 0 && (
          <Section title="These built on it, and stay in unless you revert them too">
            {builtOn.map(({ id, title, dependsOn, paths }) => (
              <div key={id}>
                <TaskLink {...{ id, title }} />
                <small className="prose">
                  {dependsOn ? "It depends on it." : `It also changed ${paths.join(", ")}.`}
                </small>
              </div>
            ))}
          </Section>
        )}
        {heldUp.length > 0 && (
          <Section title="These depend on it, and will ask you whether to go on">
            <TaskLinks ids={heldUp} />
          </Section>
        )}
      </div>
      <div className="form-foot">
        <button type="submit" className="primary" onClick={closeDialog}>
          Done
        </button>
      </div>
    </Dialog>
  );
}

function RevertDialog({ task: { id, etag } }: { task: Task }): ReactNode {
  const revert = async (values: Values): Promise<string> => {
    const reply = await board.revert({ id, ifMatch: etag, reason: values.text("reason") });
    if (reply.builtOn.length + reply.heldUp.length > 0) openDialog(<AfterRevert {...reply} />);
    return `#${reply.task.id} will revert #${id}.`;
  };
  return (
    <FormDialog title={`Revert #${id}`} submit="Revert" danger onSubmit={revert}>
      <Field
        label="Reason"
        name="reason"
        placeholder="Optional"
        maxLength={REVIEW_LIMITS.remarkChars}
        hint="A new task undoes the work, through the same checks."
      />
    </FormDialog>
  );
}

/** Accepting, sending back and reverting, as far as each applies. */
export function reviewActions(viewer: Viewer, task: Task): MaybeAction[] {
  const { id, etag } = task;
  const accept = (): Promise<void> =>
    perform(
      () => board.resolve({ id, ifMatch: etag, action: "accept" }),
      `Accepted #${id}. The next verifier lands it.`,
    );
  return [
    viewer.isOperator && isHold(task.escalation?.reason) && { label: "Accept", key: "a", tone: "primary", run: accept },
    maySendBack(viewer, task) && {
      label: "Send back",
      key: "b",
      run: () => openDialog(<SendBackDialog task={task} />),
    },
    viewer.can("revert") &&
      isDoneWork(task) &&
      task.result?.how !== "imported" && {
        label: "Revert",
        key: "u",
        run: () => openDialog(<RevertDialog task={task} />),
      },
  ];
}
