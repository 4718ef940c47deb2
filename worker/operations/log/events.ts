import { EVENT_DATA } from "../../protocol/events.ts";
import { eventTopic } from "../../rules/event-topics.ts";
import { refuseField } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import {
  advanceCursor,
  cursorPosition,
  cursorsOf,
  eventPage,
  LOG_START,
  position,
  type Standing,
  scanEnd,
  standingOf,
} from "../../store/log/events.ts";
import { scalar } from "../../store/query.ts";

/** Refuses a place in the log that this board never handed out, or has forgotten in a restore or a prune. */
export function expectPosition(ctx: Context, field: string, seq: number, standing: Standing): void {
  const { head } = ctx.session;
  if (seq > head) refuseField("cursor_invalid", field, `${seq} is past the end of the log, which is ${head}.`);
  if (standing === "lost") refuseField("cursor_invalid", field, `${seq} was lost when the board was restored.`);
  if (standing !== "pruned") return;
  refuseField("cursor_invalid", field, `events after ${seq} have been pruned.`, {
    reason: "pruned",
    hint: "They are in the export that the prune wrote. Go on from the prunedThrough that /v1/storage gives.",
  });
}

const DEFAULT_LIMIT = 100;

export const listEvents: Handler<"listEvents"> = async (ctx, input) => {
  const { cursor, taskId, type, project, limit = DEFAULT_LIMIT } = input;
  const start = taskId === undefined && !input.remaining ? LOG_START : position(0);
  const given = input.after === undefined ? start : position(input.after);
  const after = cursor === undefined ? given : cursorPosition(ctx.me, cursor, start);
  const { events, from, known, end } = await ctx.load({
    events: eventPage({ after, taskId, type, project }, limit),
    from: scalar<number>(after),
    known: standingOf(after, taskId),
    end: scalar<number>(scanEnd(after)),
  });
  if (cursor !== undefined && input.after !== undefined)
    refuseField("invalid", "cursor", "give either after or cursor.");
  if (type !== undefined && !Object.hasOwn(EVENT_DATA, type))
    refuseField("invalid", "type", `use one of ${Object.keys(EVENT_DATA).join(", ")}.`);
  // Who reads a task from its start has missed nothing that is still there, and its `prunedAt` says what is not.
  const takesGaps = input.remaining || (taskId !== undefined && from === 0);
  if (known !== "pruned" || !takesGaps) expectPosition(ctx, cursor === undefined ? "after" : "cursor", from, known);

  const { head } = ctx.session;
  const scannedTo = (type ?? project) !== undefined && taskId === undefined ? end : head;
  const interest =
    (taskId ?? type ?? project) === undefined ? { events: true } : { topic: eventTopic({ taskId, type, project }) };
  if (events.length === 0 && scannedTo === head) await ctx.waitAndRestart(interest, input.waitSeconds);
  return { events, next: events.length < limit ? scannedTo : (events.at(-1)?.seq as number), head };
};

const CURSORS_PER_AGENT = 100;

export const saveCursor: Handler<"saveCursor"> = async (ctx, cursor) => {
  const { saved, known } = await ctx.load({ saved: cursorsOf(ctx.me), known: standingOf(position(cursor.seq)) });
  // It is the next read that must hear of a prune.
  if (known !== "pruned") expectPosition(ctx, "seq", cursor.seq, known);
  if (saved.length >= CURSORS_PER_AGENT && !saved.some(({ name }) => name === cursor.name)) {
    refuseField("over_limit", "name", `an agent may keep ${CURSORS_PER_AGENT} cursors.`);
  }
  return ctx.commit(
    ctx.draft(),
    { cursor },
    {
      writes: [advanceCursor(ctx.caller.name, cursor)],
      fill: { "$.cursor.seq": cursorPosition(ctx.me, cursor.name) },
      repeatable: true,
    },
  );
};
