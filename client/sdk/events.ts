import type { BoardEvent, EventType } from "../../worker/protocol/events.ts";
import { LIMITS } from "../../worker/protocol/limits.ts";
import type { Methods } from "./methods.ts";
import { resend } from "./resend.ts";
import type { Sleep } from "./time.ts";

export type EventOf<Type extends EventType> = Extract<BoardEvent, { type: Type }>;

export interface EventOptions<Type extends EventType = EventType> {
  /** A saved cursor to start from, and to save after each handled event. */
  cursor?: string;
  /** Start after this `seq` instead. */
  after?: number;
  taskId?: number;
  type?: Type;
  /** Events per request. */
  limit?: number;
  /** False stops at the end of the log, and throws in an outage. By default it waits for more, through any outage. */
  follow?: boolean;
  /** Hears once of each outage that a follower waits out. It goes to the console by default. */
  onError?: (error: unknown) => void;
  signal?: AbortSignal;
}

/** An event counts as handled when the next is asked for, so one that a crash interrupts comes again. */
export async function* readEvents<Type extends EventType>(
  board: Methods,
  options: EventOptions<Type>,
  sleep: Sleep,
): AsyncGenerator<EventOf<Type>> {
  const { cursor, taskId, type, limit = 500, follow = true, signal } = options;
  const { onError = (error) => console.error(`${(error as Error).message} Waiting for it.`) } = options;
  const onFailure = (error: unknown, round: number): unknown => round === 0 && onError(error);
  const ask = <Reply>(request: (call: { idempotencyKey: string }) => Promise<Reply>): Promise<Reply | undefined> =>
    resend(request, { sleep, signal, faultMs: follow ? Infinity : 0, onFailure }).catch((error: unknown) => {
      if (!signal?.aborted) throw error;
      return undefined;
    });

  let { after } = options;
  while (!signal?.aborted) {
    const from = after === undefined ? { cursor } : { after };
    const waitSeconds = follow ? LIMITS.waitSeconds : 0;
    const page = await ask(() => board.listEvents({ ...from, taskId, type, limit, waitSeconds }, { signal }));
    if (!page) return;
    for (const event of page.events) {
      yield event as EventOf<Type>;
      if (cursor !== undefined) await ask((call) => board.saveCursor({ name: cursor, seq: event.seq }, call));
      if (signal?.aborted) return;
    }
    after = page.next;
    if (!follow && page.next >= page.head) return;
  }
}
