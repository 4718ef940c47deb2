import type { Wait } from "../../protocol/tasks.ts";
import { stopWaits } from "../../rules/projects/stops.ts";
import { refuse } from "../../rules/refusal.ts";
import { boardWaits } from "../../rules/tasks/waiting.ts";
import type { Context } from "../../runtime/context.ts";
import type { GatedTask } from "../../store/tasks/reads.ts";
import { queueSample } from "../../store/tasks/reads.ts";
import { type Claim, hasWorkedOn } from "../../store/work/claims.ts";
import { presentGated } from "../tasks/reads.ts";

const WAITS_LISTED = 20;

/** Why a task that passes its own gates is still not for this claim. */
function mismatch(task: GatedTask, claim: Claim): Wait[] {
  const wait = (gate: Wait["gate"], detail: string): Wait[] => [{ gate, detail, who: "worker" }];
  if (task.project !== claim.project)
    return wait("project", `It is in ${task.project ?? "no project"}, and the claim names ${claim.project ?? "none"}.`);
  if (task.status === "active") return wait("capacity", "Another allocation holds it.");
  if (task.status !== "queued") return [];
  if (claim.kind === "verification") return wait("verification", "It has not been submitted.");
  const missing = task.requires.filter((skill) => !claim.skills.includes(skill));
  if (missing.length > 0) return wait("skills", `It requires skills that you lack: ${missing.join(", ")}.`);
  return task.assignee !== null && task.assignee !== claim.name
    ? wait("assignee", `It is assigned to ${task.assignee}.`)
    : [];
}

/** What the queue, or the task asked for, waits on. */
export async function explainEmptyClaim(ctx: Context, claim: Claim): Promise<Wait[]> {
  const { sample, worked } = await ctx.load({
    sample: queueSample(claim),
    worked: hasWorkedOn(claim.name, claim.taskId ?? 0),
  });
  const own: Wait[] =
    ctx.caller.status === "paused" ? [{ gate: "paused", detail: "You are paused.", who: "operator" }] : [];
  const waitsOf = (task: GatedTask): Wait[] => [...presentGated(ctx, task).waitingOn, ...mismatch(task, claim)];
  if (claim.taskId !== undefined) {
    const task = sample[0] ?? refuse("not_found", `There is no task ${claim.taskId}.`, { field: "taskId" });
    if (worked && claim.kind === "verification")
      refuse("forbidden", `You worked on task ${task.id}, so you cannot verify it.`);
    return [...own, ...waitsOf(task)];
  }
  const board = [
    ...boardWaits(ctx.policy, Math.max(0, ...sample.map(({ blockers }) => blockers.activeTasks ?? 0))),
    ...stopWaits(ctx.session.stops, claim.project, ctx.now),
  ];
  const ofTasks = sample.flatMap((task) =>
    waitsOf(task)
      .filter(({ gate }) => !board.some((wait) => wait.gate === gate))
      .slice(0, 2)
      .map((wait) => ({ ...wait, detail: `Task ${task.id}: ${wait.detail}`, taskId: wait.taskId ?? task.id })),
  );
  return [...own, ...board, ...ofTasks].slice(0, WAITS_LISTED);
}
