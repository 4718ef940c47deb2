import type { ReactNode } from "react";
import { Link } from "react-router";
import { ADMIN } from "../../../worker/protocol/agents.ts";
import type { Agent, Output } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useProject } from "../board/project.ts";
import { usePages, useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { TaskLink } from "../tasks/marks.tsx";
import { Actions, type MaybeAction } from "../ui/actions.tsx";
import { openDialog } from "../ui/dialog.tsx";
import { Badge, Page, Tabs, useParam } from "../ui/layout.tsx";
import { Paged } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { perform } from "../ui/toasts.tsx";
import { AddAgentDialog, EditAgentDialog, RevokeAgentDialog, RotateDialog } from "./dialogs.tsx";
import { Sessions } from "./sessions.tsx";

const TONES = { active: "good", paused: "warn", revoked: "" };

function actionsOn(agent: Agent, viewer: string): MaybeAction[] {
  const { name, status } = agent;
  if (name === ADMIN || status === "revoked") return [];
  const paused = status !== "paused";
  return [
    { label: paused ? "Pause" : "Unpause", run: () => perform(() => board.updateAgent({ name, paused })) },
    { label: "Edit", run: () => openDialog(<EditAgentDialog agent={agent} />) },
    // Rotating one's own token signs one out before the new token can be read.
    name !== viewer && { label: "Rotate", run: () => openDialog(<RotateDialog name={name} />) },
    { label: "Revoke", run: () => openDialog(<RevokeAgentDialog name={name} />) },
  ];
}

function Doing({ name }: Agent): ReactNode {
  const [{ seesWholeBoard }, chosen] = [useViewer(), useProject()];
  const project = seesWholeBoard ? undefined : chosen;
  const held = useRead("listAllocations", { project, live: true, limit: 200 }).data?.allocations.find(
    ({ agent }) => agent === name,
  );
  const asking = useRead("getDemand", { project }).data?.asking?.includes(name);
  if (held) return <TaskLink id={held.taskId} title={held.task.title} />;
  return asking && <span className="muted">Asking for work</span>;
}

function roleOf({ role, autoApprove, factPrefixes, effectTargets, skills, projects }: Agent): ReactNode {
  const lists = { skills, in: projects, facts: factPrefixes, settles: effectTargets };
  const named = Object.entries(lists).map(([label, items]) => items.length > 0 && `${label} ${items.join(", ")}`);
  const text = [role, autoApprove && "auto-approved", ...named].filter(Boolean).join(" · ");
  return <bdi title={text}>{text}</bdi>;
}

export function AgentsPage(): ReactNode {
  const viewer = useViewer();
  const manages = viewer.can("createAgent");
  const pages = usePages("listAgents", { limit: 200 }, (reply) => reply.agents, { refetchInterval: 60_000 });
  const sessions = useParam("show")[0] === "sessions" && viewer.can("listSessions");
  const columns: (Column<Output<"listAgents">["agents"][number]> | false)[] = [
    {
      name: "Name",
      cell: ({ name }) => (
        <Link to={`/allocations?show=past&agent=${encodeURIComponent(name)}`}>
          <strong>{name}</strong>
        </Link>
      ),
    },
    { name: "Role", className: "muted labels", cell: roleOf },
    { name: "Status", cell: ({ status }) => <Badge tone={TONES[status]}>{status}</Badge> },
    { name: "Doing", className: "grow minor", cell: (agent) => <Doing {...agent} /> },
    {
      name: "Last seen",
      className: "minor number",
      cell: ({ lastSeenAt }) => lastSeenAt && <Ago time={lastSeenAt} />,
    },
    manages && {
      name: "Actions",
      className: "row-actions",
      cell: (agent) => <Actions actions={actionsOn(agent, viewer.name)} />,
    },
  ];
  const add = { label: "Add an agent", key: "a", tone: "primary", run: () => openDialog(<AddAgentDialog />) } as const;
  return (
    <Page title="Agents" tools={<Actions actions={[manages && add]} />}>
      {viewer.can("listSessions") && (
        <div className="toolbar">
          <Tabs
            param="show"
            tabs={[
              ["agents", "Agents"],
              ["sessions", "Console sessions"],
            ]}
          />
        </div>
      )}
      {sessions ? (
        <Sessions />
      ) : (
        <Paged pages={pages} empty={null}>
          {(agents) => <Table label="Agents" rows={agents} keyOf={({ name }) => name} columns={columns} />}
        </Paged>
      )}
    </Page>
  );
}
