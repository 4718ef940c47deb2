/** The promises that the log can bear out. docs/concepts/guarantees.md explains each. */
export const PROMISES = {
  order: "Events are in order, with none skipped",
  rebuild: "The board holds what its log says",
  holder: "A task has one holder",
  fence: "No write after a fence",
  caps: "No cap is passed",
  gates: "No task starts past a gate",
  twins: "No twin is worked twice",
  once: "No once-only effect is allowed twice",
  done: "No task is done without its checks",
} as const;

export type PromiseName = keyof typeof PROMISES;

/** One breach of a promise. */
export interface Finding {
  promise: PromiseName;
  detail: string;
  /** The event that broke it, when one did. */
  seq?: number;
  taskId?: number;
}

/** What the checks of one event yield. */
export type Breaches = Generator<[promise: PromiseName, detail: string]>;
