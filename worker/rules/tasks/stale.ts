import type { EventType } from "../../protocol/events.ts";
import { quote } from "../../protocol/quote.ts";
import type { Status } from "../../protocol/tasks.ts";
import { readTaskEtag, type Seen, seenIn, taskEtag } from "../etags.ts";
import type { TaskRow } from "../model.ts";
import { Refusal, refuseField } from "../refusal.ts";
import { clip, iso } from "../values.ts";

/** An event that moved a task's etag, without its bulk. */
export interface Change {
  type: EventType;
  actor: string;
  at: number;
  /** The contract's version and the status that it left, where it changed them. */
  version: number | null;
  status: Status | null;
  action: string | null;
  /** Its guidance, reason or detail. */
  words: string | null;
}

/** A decision about a task that has changed. Only then is the log read, to say who changed what. */
export class StaleDecision extends Refusal {
  readonly task: TaskRow;
  readonly seen: Seen;

  constructor(task: TaskRow, seen: Seen) {
    super("version_changed", `Task ${task.id} has changed since you read it.`, { field: "ifMatch" });
    this.task = task;
    this.seen = seen;
  }
}

export function expectAsSeen(task: TaskRow, ifMatch: string | undefined): void {
  if (ifMatch === undefined || ifMatch === taskEtag(task)) return;
  const seen = readTaskEtag(ifMatch) ?? refuseField("invalid", "ifMatch", "pass the task's etag as the board gave it.");
  throw new StaleDecision(task, seen);
}

function describe({ type, actor, version, status, action, words }: Change): string {
  const said = words ? `: ${quote(clip(words, 300), "inline")}` : "";
  if (type === "task.amended") return `${actor} amended it to version ${version}${said}`;
  if (type === "task.resolved") return `${actor} resolved it with ${action}${said}`;
  if (type === "allocation.granted") return `${actor} claimed it`;
  return `it became ${status} by a call of ${actor}${said}`;
}

function refusal(lead: string, changes: Change[], more = ""): Refusal {
  const told = changes.length > 0 ? `: ${changes.map(describe).join("; ")}` : "";
  return new Refusal("version_changed", `${lead}${told}.${more}`, {
    field: "ifMatch",
    changes: changes.map(({ type, actor, at }) => ({ type, actor, at: iso(at) })),
  });
}

/** The refusal in full. `latest` is the task's last changes, newest first. */
export function explainStale({ task, seen }: StaleDecision, latest: Change[]): Refusal {
  const now = seenIn(task);
  const moved = now.standing !== seen.standing || now.rounds !== seen.rounds;
  const since = new Set([
    ...latest.filter(({ type, version }) => type === "task.amended" && (version ?? 0) > seen.version),
    ...latest.filter(({ type }) => type === "task.resolved").slice(0, Math.max(0, now.rounds - seen.rounds)),
    ...latest.filter(({ status }) => moved && status !== null).slice(0, 1),
  ]);
  return refusal(
    `Task ${task.id} has changed since you read it`,
    latest.filter((change) => since.has(change)).reverse(),
  );
}

/** With no `ifMatch`, an answer may be meant for the escalation that someone else has decided. */
export function expectSoleDecider(task: TaskRow, decidedByOther: Change | undefined): void {
  if (!decidedByOther || !task.escalation) return;
  throw refusal(
    `Someone else decided an earlier escalation of task ${task.id}, so this needs ifMatch`,
    [decidedByOther],
    ` It now waits on ${quote(clip(task.escalation.detail, 300), "inline")}.`,
  );
}
