import type { ReactNode } from "react";
import { Link } from "react-router";
import { isOpen, type Task } from "../../sdk/index.ts";
import { useRead } from "../board/reads.ts";
import { dateTime } from "../ui/format.ts";
import { Badge, Properties } from "../ui/layout.tsx";
import { Ago } from "../ui/time.tsx";
import { Codes } from "./contract.tsx";
import { StatusMark, TaskLink, TaskLinks } from "./marks.tsx";

export function TaskProperties({ task, holder }: { task: Task; holder?: string }): ReactNode {
  const labels = task.labels.map((label) => (
    <Link key={label} to={`/tasks?${new URLSearchParams({ label })}`}>
      <Badge>{label}</Badge>
    </Link>
  ));
  const hasChildren = Boolean(
    useRead("listTasks", { parent: task.id, project: task.project ?? undefined, limit: 1 }).data?.tasks.length,
  );
  const landed = task.result?.landed;
  const { watch } = task.contract;
  return (
    <Properties
      of={{
        Status: <StatusMark status={task.status} />,
        "Held by": holder,
        Project: task.project,
        Priority: `P${task.priority}`,
        Assignee: task.assignee,
        Skills: task.requires.join(", "),
        Due: task.dueAt && (
          <span className="inline">
            {dateTime(task.dueAt)}
            {isOpen(task.status) && Date.parse(task.dueAt) < Date.now() && <Badge tone="bad">late</Badge>}
          </span>
        ),
        Labels: labels.length > 0 && <span className="inline">{labels}</span>,
        Parent: task.parent && <TaskLink id={task.parent} />,
        Children: hasChildren && (
          <Link className="link" to={`/tasks?parent=${task.id}`}>
            List them
          </Link>
        ),
        Origin: task.origin && <TaskLink id={task.origin} />,
        "Depends on": task.dependsOn.length > 0 && <TaskLinks ids={task.dependsOn} />,
        "Duplicate of": task.duplicateOf && <TaskLink id={task.duplicateOf} />,
        Reworks: !task.reverts && task.reworkOf && <TaskLink id={task.reworkOf} />,
        Reverts: task.reverts && <TaskLinks ids={task.reverts} />,
        Landed: landed && <Codes items={[landed.branch, landed.commit.slice(0, 12)]} />,
        "Not before": task.notBefore && dateTime(task.notBefore),
        Watch: watch.length > 0 && <Codes items={watch} />,
        "Dedup key": task.dedupKey,
        Admission: task.needsOperator && "Needs an operator",
        Source: task.source && `${task.source.system} ${task.source.id}`,
        "Proposed by": task.proposedBy,
        "Approved by": task.approvedBy,
        Created: <Ago time={task.createdAt} />,
        Finished: task.finishedAt && <Ago time={task.finishedAt} />,
      }}
    />
  );
}
