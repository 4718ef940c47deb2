import { EVENT_DATA } from "../../protocol/events.ts";
import { refuseField } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import {
  advanceCursor,
  cursorPosition,
  cursorsOf,
  eventPage,
  inLog,
  position,
  scanEnd,
} from "../../store/log/events.ts";
import { scalar } from "../../store/query.ts";

/** Refuses a place in the log that this board never handed out, or has forgotten in a restore. */
export function expectPosition(ctx: Context, field: string, seq: number, inLog: boolean): void {
  const { head } = ctx.session;
  if (seq > head) refuseField("cursor_invalid", field, `${seq} is past the end of the log, which is ${head}.`);
  if (!inLog) refuseField("cursor_invalid", field, `${seq} was lost when the board was restored.`);
}

const DEFAULT_LIMIT = 100;

export const listEvents: Handler<"listEvents"> = async (ctx, input) => {
  const { cursor, taskId, type, project, limit = DEFAULT_LIMIT } = input;
  const after = cursor === undefined ? position(input.after ?? 0) : cursorPosition(ctx.me, cursor);
  const { events, from, known, end } = await ctx.load({
    events: eventPage({ after, taskId, type, project }, limit),
    from: scalar<number>(after),
    known: inLog(after),
    end: scalar<number>(scanEnd(after)),
  });
  if (cursor !== undefined && input.after !== undefined)
    refuseField("invalid", "cursor", "give either after or cursor.");
  if (type !== undefined && !Object.hasOwn(EVENT_DATA, type))
    refuseField("invalid", "type", `use one of ${Object.keys(EVENT_DATA).join(", ")}.`);
  expectPosition(ctx, cursor === undefined ? "after" : "cursor", from, Boolean(known));

  const { head } = ctx.session;
  const scannedTo = (type ?? project) !== undefined && taskId === undefined ? end : head;
  if (events.length === 0 && scannedTo === head) await ctx.waitAndRestart({ events: true }, input.waitSeconds);
  return { events, next: events.length < limit ? scannedTo : (events.at(-1)?.seq as number), head };
};

const CURSORS_PER_AGENT = 100;

export const saveCursor: Handler<"saveCursor"> = async (ctx, cursor) => {
  const { saved, known } = await ctx.load({ saved: cursorsOf(ctx.me), known: inLog(position(cursor.seq)) });
  expectPosition(ctx, "seq", cursor.seq, Boolean(known));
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
