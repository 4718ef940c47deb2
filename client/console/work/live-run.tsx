import type { ReactNode } from "react";
import type { Output, Task } from "../../sdk/index.ts";
import { useRead } from "../board/reads.ts";
import { BudgetBars } from "../tasks/budget.tsx";
import { useNow } from "../ui/time.tsx";
import { Transcripts } from "./transcript.tsx";

export type ListedAllocation = Output<"listAllocations">["allocations"][number];

/** The allocation that holds a task now. */
export function useHolder({ id, project }: Task): ListedAllocation | undefined {
  return useRead("listAllocations", { taskId: id, project: project ?? undefined, limit: 1 }).data?.allocations.find(
    ({ endedAt }) => !endedAt,
  );
}

/** The task's spend against its budget, with the time that this allocation has run. */
export function RunningBars({ allocation }: { allocation: ListedAllocation }): ReactNode {
  const { task, kind, startedAt, endedAt } = allocation;
  const now = useNow();
  const running = endedAt || kind !== "work" ? 0 : Math.max(0, now - Date.parse(startedAt)) / 1000;
  const spent = { ...task.spent, seconds: task.spent.seconds + running };
  const money = task.budget.tokens && !task.budget.usd ? "tokens" : "usd";
  return <BudgetBars budget={task.budget} spent={spent} measures={["steps", "seconds", money, "noops"]} />;
}

/** What the agents did and are doing. */
export function Runs({ task }: { task: Task }): ReactNode {
  const holder = useHolder(task);
  return (
    <>
      {holder && <RunningBars allocation={holder} />}
      <Transcripts task={task} held={Boolean(holder)} />
    </>
  );
}
