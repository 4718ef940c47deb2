import { isRefusal } from "../sdk/errors.ts";
import { isRepeat, judgeCall, NO_CALLS, type ToolCall } from "../sdk/repeats.ts";
import { SHELL_TOOLS } from "./guards/tools.ts";
import type { Hook } from "./hook.ts";
import type { HeldTask } from "./memory.ts";
import { type Payload, paragraphs } from "./payload.ts";
import { recordTurn } from "./steps.ts";

const SUBAGENTS_REMEMBERED = 8;

function callOf({ tool, input }: Payload, result: unknown): ToolCall {
  // A model words its description of a command anew each time.
  return { tool, input: SHELL_TOOLS.includes(tool) ? { ...input, description: undefined } : input, result };
}

function endTurn(hook: Hook, words: string): string {
  const order = `${words} Stop working, and end your turn.`;
  hook.memory.set("mustStop", order);
  return order;
}

/**
 * Denies the calls of an agent that was told to stop. That is also when Claude Code lets a hook end the turn: after a
 * call that failed, it does not. Codex never does.
 */
export function enforceStop(hook: Hook): string | undefined {
  const order = hook.memory.get("mustStop");
  hook.endsTurn = order !== undefined && hook.identity.isClaude && !hook.payload.subagent;
  // No Stop follows a turn that a hook has ended, and the user's next prompt must not be denied.
  if (hook.endsTurn) hook.memory.set("mustStop", undefined);
  return order;
}

/** Counts the run as a step, so that a streak of such runs escalates the task. */
async function endRun(hook: Hook, reason: string): Promise<string | undefined> {
  await hook.resume();
  const { held, board } = hook;
  if (!held) return endTurn(hook, `${reason} You hold no task.`);
  const { id, taskId, kind } = held.allocation;
  if (kind === "verification") {
    await board.release({ id, note: reason });
    await hook.refresh();
    return endTurn(hook, `${reason} Task ${taskId} was given back.`);
  }
  if (held.brief.rereadRequired) await board.reread({ id });
  const { reply, refusal } = await recordTurn(hook, held, reason);
  if (reply.directive === "stop") {
    await hook.refresh();
    return endTurn(hook, `${reason} Task ${taskId} is escalated.`);
  }
  const { brief } = await board.reread({ id });
  const counted = `${reason} This counts as a step, and ${brief.budget.noops} in a row without progress escalate the task.`;
  return paragraphs(refusal, `${counted} Try another way, or escalate.`, brief.text);
}

async function measureFiles(hook: Hook, held: HeldTask | undefined): Promise<string | undefined> {
  if (!held || !hook.workspace.isRepository) return undefined;
  return (await import("../git/tree.ts")).hashWorkingTree(hook.workspace.root);
}

/** Applies the rule on repeats to a call that has ended or was denied, and says what to tell the agent. */
export async function watchForLoops(hook: Hook, result: unknown): Promise<string | undefined> {
  const { memory, payload, held } = hook;
  // An agent that goes on after its task has ended is still watched, until it stops.
  const allocationId = held?.allocation.id ?? memory.get("lastHeld");
  if (hook.identity.supervised || allocationId === undefined) return undefined;
  const item = payload.subagent ? "subagentCalls" : "calls";
  const run = `${allocationId} ${payload.subagent ?? ""}`;
  const before = memory.get(item)?.[run] ?? NO_CALLS;
  const call = callOf(payload, result);
  if (isRepeat(before, call)) call.files = await measureFiles(hook, held);
  const { history, directive, reason } = judgeCall(before, call, held?.brief.budget.repeats);
  const others = payload.subagent ? Object.entries(memory.get(item) ?? {}).filter(([other]) => other !== run) : [];
  memory.set(item, { ...Object.fromEntries(others.slice(-SUBAGENTS_REMEMBERED)), [run]: history });

  if (directive === "continue") return undefined;
  if (directive === "reread") return paragraphs(reason, held?.brief.text);
  try {
    return (await hook.unlessDown(() => endRun(hook, reason))) ?? reason;
  } catch (error) {
    if (!isRefusal(error, "allocation_ended")) throw error;
    return endTurn(hook, error.message);
  }
}
