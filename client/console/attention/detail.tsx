import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { isHold } from "../../../worker/protocol/tasks.ts";
import type { AttentionItem, Output, Status } from "../../sdk/index.ts";
import { useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { BudgetBars } from "../tasks/budget.tsx";
import { ContractTerms } from "../tasks/contract.tsx";
import { decisions, taskActions } from "../tasks/decisions.tsx";
import { TaskEffects } from "../tasks/effects.tsx";
import { LookAlikes } from "../tasks/look-alikes.tsx";
import { StatusMark, TaskLink, TaskLinks } from "../tasks/marks.tsx";
import { TaskProperties } from "../tasks/properties.tsx";
import { Standing } from "../tasks/standing.tsx";
import { Actions } from "../ui/actions.tsx";
import { plural, revealHidden } from "../ui/format.ts";
import { useKeys } from "../ui/keys.ts";
import { Badge, Section } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Loaded } from "../ui/states.tsx";
import { Changes } from "../work/changes.tsx";
import { BoardItem } from "./board-items.tsx";
import { FanOut } from "./fan-out.tsx";
import { statusOf, targetsOf } from "./items.ts";

function TaskDetail({
  item,
  task,
  inheritedConstraints,
  unfit,
}: { item: AttentionItem } & Output<"getTask">): ReactNode {
  const viewer = useViewer();
  const navigate = useNavigate();
  useKeys({ o: () => navigate(`/tasks/${task.id}`) });
  return (
    <>
      <div className="stack tight">
        <span className="inline muted">
          <TaskLink id={task.id} />
          <StatusMark status={task.status} />
          <span>P{task.priority}</span>
          <span>proposed by {task.proposedBy}</span>
          {task.needsOperator && <Badge tone="warn">needs an operator</Badge>}
        </span>
        <h2 className="task-title prose">{revealHidden(task.title)}</h2>
      </div>
      <Actions actions={taskActions(viewer, task)} />
      {!["proposal", "question", "escalation", "effect"].includes(item.kind) && !unfit && (
        <p className="callout warn prose">{item.detail}</p>
      )}
      {item.taskIds && (
        <Section title={`It holds for ${plural(item.taskIds.length, "task")}`}>
          <TaskLinks ids={item.taskIds} />
        </Section>
      )}
      {(item.kind === "effect" || task.escalation) && <TaskEffects task={task} unsettled keyed={item.effectId} />}
      {task.status === "proposed" && !task.lesson ? <LookAlikes task={task} /> : <Standing {...{ task, unfit }} />}
      {isHold(task.escalation?.reason) && viewer.can("listAttachments") && (
        <Section title="Changes">
          <Changes task={task} />
        </Section>
      )}
      {task.escalation && task.handoff && (
        <Section title="Handoff">
          <Markdown>{task.handoff}</Markdown>
        </Section>
      )}
      <ContractTerms task={task} inherited={inheritedConstraints} />
      <Section title="Budget">
        <BudgetBars budget={task.contract.budget} spent={task.spent} />
      </Section>
      <Section title="Details">
        <TaskProperties task={task} />
      </Section>
    </>
  );
}

function TaskItem({ item, id }: { item: AttentionItem; id: number }): ReactNode {
  const isFanOut = item.kind === "proposal" && item.taskIds;
  return (
    <Loaded query={useRead("getTask", { id })}>
      {(reply) => (isFanOut ? <FanOut item={item} first={reply.task} /> : <TaskDetail item={item} {...reply} />)}
    </Loaded>
  );
}

export function ItemDetail({ item }: { item: AttentionItem }): ReactNode {
  return item.taskId === undefined ? <BoardItem item={item} /> : <TaskItem item={item} id={item.taskId} />;
}

/** The decisions that apply to every selected item. */
export function BulkDetail({ items, clear }: { items: AttentionItem[]; clear: () => void }): ReactNode {
  const viewer = useViewer();
  const statuses = [...new Set(items.map(statusOf))] as [Status, ...Status[]];
  const targets = [...new Map(items.flatMap(targetsOf).map((target) => [target.id, target])).values()];
  // Whatever their statuses, open tasks can be cancelled, as a queued one can.
  const shared = decisions(viewer, statuses.length === 1 ? statuses[0] : "queued", targets);
  return (
    <>
      <h2 className="task-title">{plural(targets.length, "task")} selected</h2>
      <Actions actions={[...shared, { label: "Clear", key: "Escape", run: clear }]} />
      <ul className="rows">
        {items.map(({ key, taskId, taskIds, title }) => (
          <li key={key}>
            <TaskLink id={taskId as number} title={title} />
            {taskIds && <small>and {taskIds.length - 1} more</small>}
          </li>
        ))}
      </ul>
    </>
  );
}
