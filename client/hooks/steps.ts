import type { StepReply } from "../../worker/protocol/allocations.ts";
import type { StepBody } from "../git/checkout.ts";
import { isRefusal } from "../sdk/errors.ts";
import { type Hook, loadGit } from "./hook.ts";
import type { HeldTask } from "./memory.ts";
import { followMove } from "./moves.ts";

const NOTE_CHARS = 1_000;
const PATHS_NAMED = 1_500;

/** Sends the working tree as one step, as the runner does. Outside a git repository the step holds only its note. */
export async function stepWithTree(
  hook: Hook,
  held: HeldTask,
  send = (body: StepBody): Promise<StepReply> => hook.board.step({ id: held.allocation.id, ...body }),
  said = hook.payload.lastMessage,
): Promise<StepReply> {
  const note = said?.slice(0, NOTE_CHARS).toWellFormed();
  await followMove(hook);
  const checkout = hook.checkout(held);
  const reply = checkout ? await (await loadGit()).recordStep(checkout, send, { note }) : await send({ note });
  hook.memory.set("edited", undefined);
  return reply;
}

/** What to tell an agent whose changes the board will not take. Any other error is thrown on. */
export function explainRefusedChanges(error: unknown): string {
  if (!isRefusal(error, "out_of_scope", "over_limit")) throw error;
  const advice = error.code === "out_of_scope" ? error.hint : "Undo part of the change, or escalate.";
  return `The board refused your changes. ${error.message.slice(0, PATHS_NAMED).toWellFormed()}\n${advice}`;
}

/** Records a turn. One whose changes are refused still counts, as a no-op, so an agent that never mends them is escalated. */
export async function recordTurn(
  hook: Hook,
  held: HeldTask,
  said?: string,
): Promise<{ reply: StepReply; refusal?: string }> {
  try {
    return { reply: await stepWithTree(hook, held, undefined, said) };
  } catch (error) {
    const refusal = explainRefusedChanges(error);
    return { reply: await hook.board.step({ id: held.allocation.id, note: refusal }), refusal };
  }
}
