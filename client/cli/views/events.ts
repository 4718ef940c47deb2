import type { BoardEvent } from "../../../worker/protocol/events.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { next } from "../../common/terminal/details.ts";
import { amounts, pairs, spaced } from "../../common/terminal/format.ts";
import { type Line, type Style, styled } from "../../common/terminal/print.ts";
import { safeLine } from "../../common/terminal/safe.ts";

const LONGEST_GIST = 160;
const STYLES: Record<string, Style> = { "task.done": "green", "task.escalated": "red", "budget.warning": "yellow" };

function gist(event: BoardEvent): string {
  switch (event.type) {
    case "agent.created":
    case "agent.updated":
    case "agent.rotated":
      return `${event.data.agent.name} (${event.data.agent.role}, ${event.data.agent.status})`;
    case "task.proposed":
      return event.data.task.title;
    case "task.escalated":
      return `${event.data.reason}: ${event.data.detail}`;
    case "task.submitted":
    case "task.checked":
      return event.data.checks.map(({ id, result }) => `${id} ${result}`).join(", ");
    case "verdict.recorded":
      return event.data.results.map(({ id, result, evidence }) => `${id} ${result}: ${evidence}`).join("; ");
    case "allocation.granted":
      return `${event.data.kind} allocation ${event.data.allocationId}: ${event.data.why.summary}`;
    case "allocation.ended":
      return spaced(
        `allocation ${event.data.allocationId} ${event.data.reason}`,
        event.data.note && `(${event.data.note})`,
      );
    case "step.recorded": {
      const { step, progress, set, changed, note } = event.data;
      return spaced(
        `step ${step}`,
        progress ? "progress" : "no-op",
        pairs(set),
        changed.join(" "),
        note && `(${note})`,
      );
    }
    case "policy.updated":
      return pairs(event.data.change);
    case "message.sent":
      return spaced(
        `message ${event.data.messageId}: ${event.data.kind} to ${event.data.to}`,
        event.data.held && "(held)",
      );
    case "spend.recorded":
      return amounts({ tokens: event.data.tokens, usd: event.data.usd });
    default: {
      const told = Object.entries(event.data).filter(([field, value]) => field !== "changes" && value !== null);
      return pairs(Object.fromEntries(told));
    }
  }
}

/** One line in fixed columns, since a stream cannot wait to measure its rows. */
export function showEvent(event: BoardEvent): Line {
  const { seq, at, type, actor, taskId } = event;
  const text = safeLine(gist(event));
  return [
    styled("dim", `${String(seq).padStart(5)}  ${at.replace(/\.\d+/, "")}  `),
    styled(STYLES[type], type.padEnd(20)),
    `${(taskId === undefined ? "-" : `task ${taskId}`).padEnd(9)} ${actor.padEnd(8)} `,
    text.length > LONGEST_GIST ? `${text.slice(0, LONGEST_GIST).toWellFormed()}…` : text,
  ];
}

export function showEvents({ events, next: after, head }: Output<"listEvents">): Line[] {
  const more = after < head ? [next(`The log goes on to ${head}: add --after ${after}.`)] : [];
  return [...(events.length > 0 ? events.map(showEvent) : ["No events."]), ...more];
}
