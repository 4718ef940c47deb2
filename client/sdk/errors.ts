import type { Problem, ProblemCode } from "../../worker/protocol/problems.ts";

/** The board said no, with a problem document. */
export class MusterError<Code extends ProblemCode = ProblemCode> extends Error {
  override readonly name = "MusterError";
  readonly code: Code;
  readonly status: number;
  /** What to do next. */
  readonly hint: string;
  readonly problem: Problem & { code: Code };

  constructor(problem: Problem & { code: Code }) {
    super(problem.detail);
    this.code = problem.code;
    this.status = problem.status;
    this.hint = problem.hint;
    this.problem = problem;
  }
}

/** Every refusal, as a union that `code` narrows. A newer board may add codes. */
export type Refusal<Code extends ProblemCode = ProblemCode> = Code extends ProblemCode ? MusterError<Code> : never;

/** No answer came from the board. A write may or may not have happened: resend it with `idempotencyKey`. */
export class UnreachableError extends Error {
  override readonly name = "UnreachableError";
  readonly idempotencyKey: string | undefined;
  /** The HTTP status, when something other than the board answered. */
  readonly status: number | undefined;

  constructor(message: string, options: { cause?: unknown; idempotencyKey?: string; status?: number }) {
    super(message, options);
    this.idempotencyKey = options.idempotencyKey;
    this.status = options.status;
  }
}

/**
 * Whether an error is a refusal, with one of these codes if any are given.
 *
 * @example if (isRefusal(error, "allocation_ended")) console.log(error.problem.reason);
 */
export function isRefusal<Code extends ProblemCode = ProblemCode>(
  error: unknown,
  ...codes: Code[]
): error is Refusal<Code> {
  return error instanceof MusterError && (codes.length === 0 || codes.includes(error.code));
}

/** Whether trying again later may help. */
export function isOutage(error: unknown): boolean {
  return error instanceof UnreachableError || isRefusal(error, "unavailable", "rate_limited");
}

/** An outage, or a fault in the board such as a full disk. What runs unattended outlives both. */
export function isBoardFailure(error: unknown): boolean {
  return isOutage(error) || isRefusal(error, "internal");
}

/** Whether something in front of the board, such as a firewall or a sign-in page, refused to pass a request on. */
export function isTurnedAway(error: unknown): boolean {
  const status = (error instanceof UnreachableError && error.status) || 0;
  return status >= 300 && status < 500 && status !== 408 && status !== 429;
}
