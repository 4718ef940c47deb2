import { MusterError, UnreachableError } from "./errors.ts";

/**
 * Throw it from a handler when the fault is not the task's. The task goes back at no cost, and the loop backs off.
 *
 * @example throw new RetryLater("The search service is down.", { afterSeconds: 120 });
 */
export class RetryLater extends Error {
  override readonly name = "RetryLater";
  /** How long the task should rest. By default that grows with each failure in a row. */
  readonly afterSeconds: number | undefined;

  constructor(message = "Try again later.", options: { afterSeconds?: number; cause?: unknown } = {}) {
    super(message, options);
    this.afterSeconds = options.afterSeconds;
  }
}

/** A 500 is left out, since the task's own request may be its cause. */
const BUSY_STATUSES = [429, 502, 503, 504, 529];
const BUSY_NAMES =
  /^(overloaded_error|rate_limit_(error|exceeded)|APIConnection(Timeout)?Error|(Throttling|ServiceUnavailable)Exception|RESOURCE_EXHAUSTED)$/;
const MOST_CAUSES = 8;

type Fields = Record<string, unknown>;

function retryAfterOf({ headers, responseHeaders }: Fields): number | undefined {
  const all = Object(headers ?? responseHeaders);
  const header = String(typeof all.get === "function" ? all.get("retry-after") : all["retry-after"]);
  const seconds = /^[\d.]+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds > 0 ? seconds : undefined;
}

function saysBusy(fields: Fields): boolean {
  const { status, statusCode, type, code, name } = fields;
  // Vercel's AI SDK marks a provider that could not be reached this way.
  if (fields.isRetryable === true && statusCode === undefined) return true;
  const names = [type, code, name, status, fields.constructor?.name];
  return BUSY_STATUSES.includes(Number(status ?? statusCode)) || names.some((each) => BUSY_NAMES.test(String(each)));
}

/** The error as a `RetryLater`, if it is one, or is what a provider's library throws when overloaded or rate-limited. */
export function asRetryLater(error: unknown): RetryLater | undefined {
  let cause = error;
  for (let depth = 0; depth < MOST_CAUSES && typeof cause === "object" && cause !== null; depth += 1) {
    if (cause instanceof MusterError || cause instanceof UnreachableError) return undefined;
    const fields = cause as Fields;
    // By name, since a program may hold two copies of this package.
    if (fields.name === "RetryLater") return cause as RetryLater;
    if (saysBusy(fields)) {
      const message = error instanceof Error ? error.message : "A provider is overloaded.";
      return new RetryLater(message, { afterSeconds: retryAfterOf(fields), cause: error });
    }
    cause = fields.lastError ?? fields.cause ?? fields.error;
  }
  return undefined;
}
