import type { Night, NightTask } from "../../protocol/review.ts";
import type { TaskRow } from "../model.ts";
import { presentTask } from "../present.ts";
import { clip } from "../values.ts";
import type { FollowUpRow } from "./follow-ups.ts";

const ITEMS_POSTED = 5;

export function presentNightTask(row: TaskRow, followUps: FollowUpRow[]): NightTask {
  const { id, title, status, project, result, finishedAt, reworkOf, reverts, spent, etag } = presentTask(row);
  const last = followUps.findLast(
    (other) => other.status !== "cancelled" && (other.reverts ? other.reverts.includes(id) : other.reworkOf === id),
  );
  return {
    ...{ id, title, status, project, result, finishedAt, reworkOf, reverts, etag },
    spent: { tokens: spent.tokens, usd: spent.usd },
    followUp: last && { id: last.id, kind: last.reverts ? "revert" : "rework", status: last.status },
  };
}

/** The night in a few sentences, for a chat. */
export function nightLine({ landed, waiting, spent, complete }: Night, project: string | undefined): string {
  const more = complete ? "" : " or more";
  const cost = `$${spent.usd.toFixed(2)} and ${spent.tokens.toLocaleString("en")} tokens`;
  const asks = waiting.slice(0, ITEMS_POSTED).map(({ taskId, title, detail, question }) => {
    const about = taskId === undefined ? "" : `Task ${taskId}, `;
    return `${about}${clip(title, 100)}: ${clip(question?.text ?? detail, 200)}`;
  });
  const head = `Muster's night${project ? ` on ${project}` : ""} has ended: ${landed.length}${more} landed, and ${waiting.length}${more} waiting for you, for ${cost}.`;
  return [head, ...asks].join(" — ");
}
