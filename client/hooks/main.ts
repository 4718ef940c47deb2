// An agent waits for this on every tool call. It is bundled by itself, and must load no zod, commander or fetch.
import { readFileSync, writeFileSync } from "node:fs";
import { safeText } from "../common/terminal/safe.ts";
import { UserError } from "../common/user-error.ts";
import { isOutage, isTurnedAway } from "../sdk/errors.ts";
import { formatAnswer } from "./answer.ts";
import { turnedAwayAdvice } from "./board.ts";
import { postToolUse } from "./events/post-tool-use.ts";
import { preToolUse } from "./events/pre-tool-use.ts";
import { sessionStart } from "./events/session-start.ts";
import { stop } from "./events/stop.ts";
import { Hook } from "./hook.ts";
import { findIdentity } from "./identity.ts";
import { parsePayload } from "./payload.ts";

const USAGE = "Usage: muster hook [--setup FILE] [--headers]";

/** Each returns what to tell the agent, if anything. */
const EVENTS = new Map<string, (hook: Hook) => Promise<string | undefined>>([
  ["SessionStart", sessionStart],
  ["PreToolUse", preToolUse],
  ["PostToolUse", postToolUse],
  ["PostToolUseFailure", postToolUse],
  ["Stop", stop],
]);

function parseArguments(args: string[]): { setupPath?: string; headers: boolean } {
  const [flag, setupPath, ...rest] = args.filter((arg) => arg !== "--headers");
  if (flag !== undefined && (flag !== "--setup" || !setupPath || rest.length > 0)) throw new UserError(USAGE);
  return { setupPath, headers: args.includes("--headers") };
}

async function answer(args: string[]): Promise<object | undefined> {
  const { setupPath, headers } = parseArguments(args);
  const identity = findIdentity(setupPath);
  const { token } = identity;
  // A reviewing agent under `muster verify` has no token, on purpose.
  if (!token && identity.supervised) return headers ? {} : undefined;
  if (!token) throw new UserError("There is no token. Run `muster setup`, or set MUSTER_TOKEN.");
  if (headers) return { Authorization: `Bearer ${token}` };
  const payload = parsePayload(readFileSync(0, "utf8"));
  const hook = new Hook(payload, identity, token);
  const words = await EVENTS.get(payload.event)?.(hook).catch((error: unknown) => {
    // At Stop, words would keep the agent going.
    if (!isTurnedAway(error) || payload.event === "Stop") throw error;
    return turnedAwayAdvice(error);
  });
  return words ? formatAnswer(hook, words) : undefined;
}

/** A failure lets the agent go on. It never exits 2, which both tools take for a block. */
export async function runHook(args: string[]): Promise<void> {
  try {
    const output = await answer(args);
    if (output) writeFileSync(1, `${JSON.stringify(output)}\n`);
  } catch (error) {
    process.stderr.write(`muster hook: ${safeText(error instanceof Error ? error.message : String(error))}\n`);
    process.exitCode = isOutage(error) && !isTurnedAway(error) ? 0 : 1;
  }
}
