import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { status as statuses } from "../../../worker/protocol/tasks.ts";
import { isOpen, type Task } from "../../sdk/index.ts";
import { useProject } from "../board/project.ts";
import { usePages, useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { openDialog } from "../ui/dialog.tsx";
import { Filter } from "../ui/filter.tsx";
import { count, usd, words } from "../ui/format.ts";
import { useKeys } from "../ui/keys.ts";
import { Badge, Page, Tabs, useChoice, useParam } from "../ui/layout.tsx";
import { Empty, Paged } from "../ui/states.tsx";
import { type Column, Table, useCurrentRow } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { StatusMark, TaskLink } from "./marks.tsx";
import { ProposeDialog } from "./task-form.tsx";

/** Counts and searches cost most, so they are repeated by the clock and not after each event. */
const BY_THE_CLOCK = { refetchInterval: 15_000, meta: { live: false } };

function waitsOn({ status, waitingOn, escalation }: Task): string {
  if (escalation) return words(escalation.reason);
  if (status === "queued" && waitingOn.length === 0) return "Ready";
  return [...new Set(waitingOn.map(({ gate }) => words(gate)))].join(", ");
}

const COLUMNS: Column<Task>[] = [
  { name: "Task", className: "grow", cell: (task) => <TaskLink {...task} /> },
  {
    name: "Labels",
    className: "minor labels",
    cell: ({ labels }) => labels.slice(0, 2).map((label) => <Badge key={label}>{label}</Badge>),
  },
  { name: "Project", className: "minor muted", cell: ({ project }) => project },
  { name: "Status", cell: (task) => <StatusMark {...task} /> },
  { name: "Waits on", className: "minor muted", cell: waitsOn },
  { name: "Priority", className: "minor muted", cell: ({ priority }) => `P${priority}` },
  { name: "Spent", className: "minor muted number", cell: ({ spent }) => spent.usd > 0 && usd(spent.usd) },
  {
    name: "Due",
    className: "minor number",
    cell: ({ dueAt, status }) => dueAt && isOpen(status) && <Ago time={dueAt} />,
  },
  { name: "Created", className: "minor number", cell: ({ createdAt }) => <Ago time={createdAt} /> },
];

function StatusTabs(): ReactNode {
  const { data } = useRead("countTasks", { project: useProject() }, BY_THE_CLOCK);
  const tabs = statuses.options.map((status): [string, ReactNode] => {
    const total = data?.counts[status];
    return [
      status,
      <>
        {words(status)}{" "}
        {total ? <span className="count">{`${count(total)}${total === data?.cap ? "+" : ""}`}</span> : null}
      </>,
    ];
  });
  return <Tabs param="status" tabs={[["all", "All"], ...tabs]} />;
}

function TaskTable({ tasks }: { tasks: Task[] }): ReactNode {
  const navigate = useNavigate();
  const [current] = useCurrentRow(tasks, ({ id }) => id);
  useKeys({ o: () => current && navigate(`/tasks/${current.id}`) });
  const unused = [!tasks.some(({ project }) => project) && "Project", !tasks.some(({ dueAt }) => dueAt) && "Due"];
  const columns = COLUMNS.filter(({ name }) => !unused.includes(name));
  return <Table label="Tasks" rows={tasks} keyOf={({ id }) => id} columns={columns} current={current} />;
}

export function TasksPage(): ReactNode {
  const { can } = useViewer();
  const status = useChoice("status", statuses.options);
  const [[q], [label], [parent]] = [useParam("q"), useParam("label"), useParam("parent")];
  const order = useChoice("order", ["newest", "oldest"]) ?? "newest";
  const [, setOrder] = useParam("order");
  const project = useProject();
  const filter = { status, q, label, parent: parent ? Number(parent) : undefined };
  const pages = usePages(
    "listTasks",
    { ...filter, order, project },
    (reply) => reply.tasks,
    q || label ? BY_THE_CLOCK : undefined,
  );
  const propose = { label: "Propose", key: "n", tone: "primary", run: () => openDialog(<ProposeDialog />) } as const;
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty icon={ListChecks} title="No task matches" />
  ) : (
    <Empty icon={ListChecks} title="No tasks yet">
      Propose one, or bring a backlog with <code>muster import</code>.
    </Empty>
  );
  return (
    <Page title="Tasks" tools={<Actions actions={[can("propose") && propose]} />}>
      <div className="toolbar">
        <StatusTabs />
      </div>
      <div className="toolbar">
        <Filter main param="q" label="Search tasks" />
        <Filter param="label" label="Label" />
        <Filter param="parent" label="Parent" type="number" />
        <select className="filter" aria-label="Order" value={order} onChange={({ target }) => setOrder(target.value)}>
          <option value="newest">Newest first</option>
          <option value="oldest">Oldest first</option>
        </select>
      </div>
      <Paged pages={pages} empty={empty}>
        {(tasks) => <TaskTable tasks={tasks} />}
      </Paged>
    </Page>
  );
}
