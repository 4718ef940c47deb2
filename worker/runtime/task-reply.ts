import type { Task } from "../protocol/tasks.ts";
import { isOpen } from "../protocol/tasks.ts";
import type { Blockers, GatePolicy } from "../rules/tasks/waiting.ts";

export interface TaskReply {
  task?: Task;
  tasks?: Task[];
  /** All that `waitingOn` is made from, as the commit left it. */
  gates?: GatePolicy & { now: number; blockers: Record<number, Blockers> };
}

export function openTasksIn({ task, tasks = [] }: TaskReply): Task[] {
  return (task ? [task] : tasks).filter(({ status }) => isOpen(status) && status !== "active");
}
