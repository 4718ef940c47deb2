import type { EventType } from "../../worker/protocol/events.ts";
import { type EventOf, type EventOptions, readEvents } from "./events.ts";
import { iterate, type ListArguments, type ListItem, type ListName } from "./lists.ts";
import { createMethods, type Methods } from "./methods.ts";
import type { Handlers } from "./run-job.ts";
import { sleep } from "./time.ts";
import type { ClientOptions } from "./transport.ts";
import { type WorkOptions, work } from "./work.ts";

export interface Client extends Methods {
  /**
   * Follows the event log.
   *
   * @example for await (const event of board.events({ cursor: "mailer" })) await handle(event);
   */
  events<Type extends EventType = EventType>(options?: EventOptions<Type>): AsyncGenerator<EventOf<Type>>;
  /**
   * Goes through a whole list, and asks for each page when it is needed.
   *
   * @example for await (const task of board.iterate("listTasks", { status: "done" })) console.log(task.output);
   */
  iterate<Name extends ListName>(list: Name, ...rest: ListArguments<Name>): AsyncGenerator<ListItem<Name>>;
  /**
   * Claims, heartbeats, re-reads when told, and backs off when idle. It takes one handler, or one for each kind of task.
   *
   * @example await board.work(async (job) => { await job.step({ set: { found: 3 } }); });
   */
  work(handlers: Handlers, options?: WorkOptions): Promise<void>;
}

/**
 * A typed client for Node, browsers and Workers.
 *
 * @example const board = createClient({ url: "http://127.0.0.1:8787", token });
 */
export function createClient({ url, ...options }: Omit<ClientOptions, "url"> & { url: string | undefined }): Client {
  if (typeof url !== "string")
    throw new TypeError("createClient needs the board's url, such as http://127.0.0.1:8787.");
  const methods = createMethods({ ...options, url });
  const shared = { sleep: options.sleep ?? sleep, working: new Set<number>() };
  return {
    ...methods,
    events: (eventOptions = {}) => readEvents(methods, eventOptions, shared.sleep),
    iterate: (list, ...rest) => iterate(methods, list, ...rest),
    work: (handler, workOptions = {}) => work(methods, handler, workOptions, shared),
  };
}
