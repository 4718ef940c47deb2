import type { ReactNode } from "react";
import { OVERVIEW_BOUNDS } from "../../../worker/protocol/limits.ts";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { Notice } from "../ui/states.tsx";

/** Warns when work is ready and no agent is asking for it. */
export function DemandWarning(): ReactNode {
  const demand = useRead("getDemand", { project: useProject() }, { refetchInterval: 15_000 }).data;
  if (!demand?.unattended) return null;
  const { ready } = demand;
  const tasks =
    ready === 1 ? "1 task is" : `${ready}${ready === OVERVIEW_BOUNDS.readyTasks ? " or more" : ""} tasks are`;
  return (
    <Notice>
      <span>
        {tasks} ready, and no agent is asking for work. Start one with <code>muster up</code> or <code>muster run</code>
        .
      </span>
    </Notice>
  );
}
