import type { StepReply } from "../../../worker/protocol/allocations.ts";
import type { Hook } from "../hook.ts";
import { explainRefusedChanges, stepWithTree } from "../steps.ts";

/** Records the working tree before a submit, so that the verifier checks the last edits. Says why not, if it cannot. */
export async function guardSubmit(hook: Hook): Promise<string | undefined> {
  await hook.resume();
  const { held, board } = hook;
  // The board refuses a submit that owes a re-read, and says so itself.
  if (!held || !hook.checkout(held) || held.brief.rereadRequired) return undefined;
  const { allocationId: id, state, left, noopStreak } = held.brief;
  const recorded: StepReply = { directive: "continue", applied: false, progress: false, noopStreak, left, unread: 0 };
  try {
    const { directive, reason } = await stepWithTree(hook, held, async (body) =>
      body.set?.tree === state.tree ? recorded : board.step({ id, ...body }),
    );
    if (directive === "stop") return `Task ${held.brief.taskId} is escalated. ${reason}`;
    // Work may rightly change no file. That is for the checks to judge.
    if (directive === "reread") await board.reread({ id });
    return undefined;
  } catch (error) {
    return explainRefusedChanges(error);
  }
}
