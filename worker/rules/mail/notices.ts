import { ROLE_PREFIX } from "../../protocol/mail.ts";
import { quote } from "../../protocol/quote.ts";
import type { Draft } from "../draft.ts";
import type { TaskRow } from "../model.ts";
import { clip } from "../values.ts";

const COORDINATORS = `${ROLE_PREFIX}coordinator`;
const TASKS_NAMED = 20;

/** Mail from the board. It follows from changes to tasks alone, so no mail makes the board send more. */
export interface Notice {
  address: string;
  taskId: number;
  body: string;
}

function lineAbout(task: TaskRow): { address: string; line: string } | undefined {
  const named = `Task ${task.id} (${quote(clip(task.title, 120), "inline")})`;
  if (task.status === "proposed")
    return { address: COORDINATORS, line: `${named}, proposed by ${task.proposedBy}, awaits approval.` };
  if (task.escalation) {
    const { reason, detail } = task.escalation;
    return { address: COORDINATORS, line: `${named} is escalated (${reason}): ${quote(clip(detail, 400), "inline")}` };
  }
  if (task.duplicateOf === null) return undefined;
  const line = `Task ${task.id}, which you proposed, is a duplicate of task ${task.duplicateOf}. Follow that one.`;
  return { address: task.proposedBy, line };
}

/** One notice for each address, however many tasks the draft moved. */
export function noticesOf(draft: Draft): Notice[] {
  const merged = new Set(draft.events.flatMap(({ type, taskId }) => (type === "task.merged" ? [taskId] : [])));
  const lines = [...draft.tasks.values()]
    .filter(({ before, after }) => before?.status !== after.status)
    .filter(({ after }) => after.status !== "duplicate" || merged.has(after.id))
    .flatMap(({ after }) => {
      const about = lineAbout(after);
      return about ? { ...about, taskId: after.id } : [];
    });
  return [...Map.groupBy(lines, ({ address }) => address)].map(([address, group]) => {
    const more = group.length > TASKS_NAMED ? [`And ${group.length - TASKS_NAMED} more.`] : [];
    return {
      address,
      taskId: group[0]?.taskId as number,
      body: [...group.slice(0, TASKS_NAMED).map(({ line }) => line), ...more].join("\n"),
    };
  });
}

/** The agent whose work this draft moved along, if it did. A verdict is a verifier's submit. */
export function progressBy({ events, actor }: Draft): string | undefined {
  const moved = events.some(
    ({ type, data }) =>
      type === "task.submitted" ||
      type === "verdict.recorded" ||
      (type === "step.recorded" && (data as { progress: boolean }).progress),
  );
  return moved ? actor.name : undefined;
}
