import { CommanderError } from "commander";
import { PROBLEMS, type Problem, type ProblemCode } from "../../worker/protocol/problems.ts";
import { isOutage, isRefusal, UnreachableError } from "../sdk/errors.ts";
import { type Connection, findConnection } from "./connection.ts";
import { EXIT } from "./exit-codes.ts";
import { next } from "./terminal/details.ts";
import { printJson, styled, warn } from "./terminal/print.ts";
import { UserError } from "./user-error.ts";

/** What is known of the command that failed. */
export interface Attempt {
  json?: boolean;
  /** The task or allocation that it named. */
  id?: unknown;
  idempotencyKey?: string;
}

const NEW_TOKEN: Record<Connection["tokenFrom"], string> = {
  MUSTER_TOKEN: "MUSTER_TOKEN is not a current token of this board. An operator can rotate it or add a new agent.",
  login: "The saved token is no longer good. Run `muster login URL` with a new one.",
  local: "If the board was started with MUSTER_ADMIN_TOKEN, set the same here.",
  nowhere: "Set MUSTER_TOKEN, or run `muster login URL`.",
};

function tryLater(when: string, idempotencyKey: string | undefined): string {
  if (!idempotencyKey) return `Try again ${when}.`;
  return `Run the same command ${when} with --idempotency-key ${idempotencyKey}, so that it writes only once.`;
}

/** The board's general hints speak HTTP, so they are put as commands. One written for the occasion stands. */
function adviceFor({ code, hint, retryAfterSeconds = 1 }: Problem, { id = "ID", idempotencyKey }: Attempt): string {
  if (hint !== PROBLEMS[code]?.hint) return hint;
  const advice: Partial<Record<ProblemCode, () => string>> = {
    unauthenticated: () => NEW_TOKEN[findConnection().tokenFrom],
    out_of_scope: () => `Undo the change, or ask for a wider scope with \`muster escalate ${id} --question …\`.`,
    allocation_ended: () => "Stop working on this task. `muster claim` gets you new work.",
    reread_required: () => `Run \`muster reread ${id}\`, read the brief, then try something else.`,
    at_capacity: () => "`muster resume` shows what you hold. Submit or release that first.",
    version_changed: () => `Read \`muster show ${id}\`, and decide on what it says now, with its etag as --if-match.`,
    unsettled_effect: () => "`muster effects --unsettled` lists them. Find out whether each happened, then settle it.",
    idempotency_mismatch: () => "Use a new --idempotency-key for a different request.",
    rate_limited: () => `Try again in ${retryAfterSeconds} s.`,
    unavailable: () => tryLater(`in ${retryAfterSeconds} s`, idempotencyKey),
  };
  return advice[code]?.() ?? hint;
}

/** Says what went wrong and what to do next, and returns the exit code. */
export function reportFailure(error: unknown, attempt: Attempt = {}): number {
  const report = (
    exitCode: number,
    heading: string,
    problem: { code: string; detail: string; hint?: string },
  ): number => {
    if (attempt.json) printJson(problem);
    warn([styled("red", `${heading}: `), problem.detail], ...(problem.hint ? [next(problem.hint)] : []));
    return exitCode;
  };
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  // A folder that cannot be written, say, needs no stack either.
  if (error instanceof UserError || (error instanceof Error && "syscall" in error))
    return report(EXIT.usage, "error", { code: "usage", detail: error.message });
  if (error instanceof UnreachableError) {
    const hint = `Check that it is running. ${tryLater("later", error.idempotencyKey)}`;
    return report(EXIT.outage, "outage", { code: "unreachable", detail: error.message, hint });
  }
  if (isRefusal(error)) {
    const problem = { ...error.problem, hint: adviceFor(error.problem, attempt) };
    if (isOutage(error)) return report(EXIT.outage, `outage (${error.code})`, problem);
    return error.code === "internal"
      ? report(EXIT.failed, "fault", problem)
      : report(EXIT.refused, `refused (${error.code})`, problem);
  }
  warn(error instanceof Error ? (error.stack ?? error.message) : String(error));
  return EXIT.failed;
}
