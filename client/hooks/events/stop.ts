import { isRefusal } from "../../sdk/errors.ts";
import type { Hook } from "../hook.ts";
import { deliverMail } from "../mail.ts";
import type { HeldTask } from "../memory.ts";
import { followMove } from "../moves.ts";
import { paragraphs } from "../payload.ts";
import { recordTurn } from "../steps.ts";
import { endedForGood, offerNext } from "./offers.ts";
import { ASK_IF_WAITING, isWaiting, mayBeWaiting } from "./waiting.ts";

/** A verification has no steps to run out of, and Codex has no cap on blocks. */
const MOST_REMINDERS = 3;

async function stopWork(hook: Hook, held: HeldTask): Promise<string | undefined> {
  const { allocationId: id, taskId, rereadRequired } = held.brief;
  let reread = rereadRequired ? await hook.board.reread({ id }) : undefined;
  const { reply, refusal } = await recordTurn(hook, held);
  if (reply.directive === "stop") {
    hook.memory.set("lastHeld", undefined);
    return undefined;
  }
  if (reply.directive === "reread") reread = await hook.board.reread({ id });
  const next = reply.directive === "finish" ? "" : "Go on, or call submit if the outcome is reached, or escalate.";
  const status = `Task ${taskId} is still yours (allocation ${id}), with ${reply.left.steps} step(s) left.`;
  return paragraphs(
    refusal,
    hook.payload.background.length > 0 && ASK_IF_WAITING,
    [status, reply.reason, ...(reply.warnings ?? []), next].filter(Boolean).join(" "),
    // A brief leaves no room for mail, which the next tool call brings.
    reread ? reread.brief.text : await deliverMail(hook, reply.unread),
  );
}

async function stopVerification({ board, memory }: Hook, { allocation }: HeldTask): Promise<string | undefined> {
  const { id, taskId } = allocation;
  const earlier = memory.get("reminders");
  const count = (earlier?.allocationId === id ? earlier.count : 0) + 1;
  memory.set("reminders", { allocationId: id, count });
  if (count > MOST_REMINDERS) {
    await board.release({ id, note: `The verifier ended ${count} turns without a verdict.` });
    return undefined;
  }
  await board.heartbeat({ id });
  return `Task ${taskId} still waits for your verdict. Call verdict with id ${id}: what you cannot judge is unverified.`;
}

/** Records the turn as a step, and says why the agent must go on, if it must. */
export async function stop(hook: Hook): Promise<string | undefined> {
  if (hook.identity.supervised) return undefined;
  hook.memory.set("mustStop", undefined);
  const resumed = await hook.resume();
  const { held } = hook;
  const waits = isWaiting(hook);
  if (!held) return waits || (await endedForGood(hook)) ? undefined : offerNext(hook, resumed);
  try {
    await followMove(hook);
    if (waits || (await mayBeWaiting(hook, held))) {
      await hook.board.heartbeat({ id: held.allocation.id });
      return waits ? undefined : `${ASK_IF_WAITING} If not, go on: task ${held.brief.taskId} is still yours.`;
    }
    return await (held.allocation.kind === "work" ? stopWork : stopVerification)(hook, held);
  } catch (error) {
    if (isRefusal(error, "allocation_ended")) return undefined;
    throw error;
  }
}
