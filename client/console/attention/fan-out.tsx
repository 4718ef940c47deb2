import type { ReactNode } from "react";
import type { AttentionItem, Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { usePages } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { ContractTerms } from "../tasks/contract.tsx";
import { mayDecide } from "../tasks/decisions.tsx";
import { TaskLink } from "../tasks/marks.tsx";
import { Actions } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Fold } from "../ui/fold.tsx";
import { plural, reveal, revealHidden } from "../ui/format.ts";
import { Loaded, More } from "../ui/states.tsx";
import { perform } from "../ui/toasts.tsx";
import type { Values } from "../ui/values.ts";

function Children({ tasks }: { tasks: Task[] }): ReactNode {
  const viewer = useViewer();
  const all = { ids: tasks.map(({ id }) => id), ifMatch: tasks.map(({ etag }) => etag) };
  const named = plural(tasks.length, "task");
  const approve = (): Promise<void> => perform(() => board.decide({ ...all, action: "approve" }), `Approved ${named}.`);
  const reject = (values: Values): Promise<string> =>
    board.decide({ ...all, action: "reject", reason: values.text("reason") }).then(() => `Rejected ${named}.`);
  const confirm = (
    <FormDialog title={`Reject ${named}`} submit={`Reject ${named}`} danger onSubmit={reject}>
      <Field label="Reason" name="reason" placeholder="Optional" hint="This is final." />
    </FormDialog>
  );
  if (tasks.length === 0) return null;
  return (
    <>
      <Actions
        actions={[
          tasks.every((task) => mayDecide(viewer, task)) && {
            label: `Approve ${named}`,
            key: "a",
            tone: "primary",
            run: approve,
          },
          viewer.can("decide") && { label: `Reject ${named}`, key: "r", run: () => openDialog(confirm) },
        ]}
      />
      <ul className="rows">
        {tasks.map((task) => (
          <li key={task.id}>
            <Fold
              className="call"
              open={task === tasks[0]}
              summary={
                <>
                  <span className="prose">{revealHidden(task.title)}</span>
                  <span className="gist grow">
                    {task.contract.input !== null && reveal(JSON.stringify(task.contract.input).slice(0, 200))}
                  </span>
                </>
              }
            >
              <div className="stack">
                <span>
                  Open <TaskLink id={task.id} /> to decide it alone.
                </span>
                <ContractTerms task={task} />
              </div>
            </Fold>
          </li>
        ))}
      </ul>
    </>
  );
}

/** The children that one worker proposed for one task. They are decided all or none. */
export function FanOut({ item, first }: { item: AttentionItem; first: Task }): ReactNode {
  const filter = { parent: first.parent ?? undefined, project: first.project ?? undefined, limit: 200 };
  const pages = usePages("listTasks", { ...filter, status: "proposed" }, (reply) => reply.tasks);
  return (
    <>
      <div className="stack tight">
        <span className="muted">
          {first.proposedBy} proposed these as children of {first.parent && <TaskLink id={first.parent} />}
        </span>
        <h2 className="task-title prose">{item.title}</h2>
      </div>
      <Loaded query={pages}>
        {(tasks) => <Children tasks={tasks.filter(({ id }) => item.taskIds?.includes(id))} />}
      </Loaded>
      <More pages={pages} />
    </>
  );
}
