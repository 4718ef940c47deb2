import { Timer } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import type { EndReason } from "../../sdk/index.ts";
import { useProject } from "../board/project.ts";
import { usePages } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { TaskLink } from "../tasks/marks.tsx";
import { Actions } from "../ui/actions.tsx";
import { Filter } from "../ui/filter.tsx";
import { duration } from "../ui/format.ts";
import { useKeys } from "../ui/keys.ts";
import { Badge, Page, Tabs, useParam } from "../ui/layout.tsx";
import { Empty, Paged } from "../ui/states.tsx";
import { useCurrentRow, useScrollTo } from "../ui/table.tsx";
import { Ago, useNow } from "../ui/time.tsx";
import { type ListedAllocation as Listed, RunningBars } from "../work/live-run.tsx";
import { DemandWarning } from "./demand.tsx";
import { revokeAction } from "./revoke.tsx";
import { Why } from "./why.tsx";

/** A heartbeat appends no event, so leases are read by the clock too. */
const LEASE_READ_MS = 10_000;
const END_TONES: Partial<Record<EndReason, string>> = {
  submitted: "good",
  verdict: "good",
  escalated: "bad",
  expired: "warn",
  revoked: "warn",
};

function Lease({ allocation: { startedAt, expiresAt, endedAt, endReason } }: { allocation: Listed }): ReactNode {
  const secondsLeft = (Date.parse(expiresAt) - useNow()) / 1000;
  if (!endedAt)
    return (
      <Badge tone={secondsLeft < 30 ? "warn" : ""}>
        {secondsLeft > 0 ? `${duration(secondsLeft)} of lease left` : "lease lapsing"}
      </Badge>
    );
  return (
    <>
      <Badge tone={END_TONES[endReason as EndReason]}>{endReason}</Badge>
      <span className="muted">held {duration((Date.parse(endedAt) - Date.parse(startedAt)) / 1000)}</span>
    </>
  );
}

function AllocationList({ allocations }: { allocations: Listed[] }): ReactNode {
  const { can } = useViewer();
  const navigate = useNavigate();
  const [current] = useCurrentRow(allocations, ({ id }) => id);
  const marked = useScrollTo<HTMLLIElement>(current?.id);
  useKeys({ o: () => current && navigate(`/tasks/${current.taskId}?view=${current.endedAt ? "timeline" : "runs"}`) });
  return (
    <ul className="allocations">
      {allocations.map((allocation) => (
        <li
          key={allocation.id}
          ref={allocation === current ? marked : undefined}
          aria-current={allocation === current || undefined}
        >
          <div className="stack tight">
            <TaskLink id={allocation.taskId} title={allocation.task.title} />
            <span className="inline">
              <strong>{allocation.agent}</strong>
              {allocation.kind === "verification" && <Badge tone="accent">verification</Badge>}
              <Ago time={allocation.startedAt} />
              <Lease allocation={allocation} />
              {!allocation.endedAt && can("listAttachments") && (
                <Link className="link" to={`/tasks/${allocation.taskId}?view=runs`}>
                  Watch
                </Link>
              )}
            </span>
            <Why why={allocation.why} />
          </div>
          <RunningBars allocation={allocation} />
          <Actions
            actions={[
              !allocation.endedAt &&
                can("revoke") &&
                revokeAction(allocation, allocation === current ? "r" : undefined),
            ]}
          />
        </li>
      ))}
    </ul>
  );
}

export function AllocationsPage(): ReactNode {
  const [[show], [agent]] = [useParam("show"), useParam("agent")];
  const live = show !== "past";
  const pages = usePages("listAllocations", { live, agent, project: useProject() }, (reply) => reply.allocations, {
    refetchInterval: live ? LEASE_READ_MS : undefined,
  });
  const empty = <Empty icon={Timer} title={live ? "Nobody holds a task" : "No allocation has ended yet"} />;
  return (
    <Page title="Allocations">
      <DemandWarning />
      <div className="toolbar">
        <Tabs
          param="show"
          tabs={[
            ["live", "Live"],
            ["past", "Past"],
          ]}
        />
        <Filter main param="agent" label="Agent's name" />
      </div>
      <Paged pages={pages} empty={empty}>
        {(allocations) => <AllocationList allocations={allocations} />}
      </Paged>
    </Page>
  );
}
