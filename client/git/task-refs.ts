import { taskRefs } from "./checkout.ts";

/**
 * What the runner remembers of a task, beside `taskRefs`. `start` is the commit that it first began from, and `base`
 * the latest one that held none of its work.
 */
export function historyRefs(taskId: number): { start: string; base: string } {
  const ref = (kind: string): string => `refs/muster/${kind}/${taskId}`;
  return { start: ref("start"), base: ref("base") };
}

export function allTaskRefs(taskId: number): string[] {
  return Object.values({ ...taskRefs(taskId), ...historyRefs(taskId) });
}
