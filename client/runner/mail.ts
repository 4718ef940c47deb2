import { join } from "node:path";
import type { Message } from "../../worker/protocol/mail.ts";
import { tipOf, withCheckout } from "../git/repository.ts";
import { type Run, runAgent } from "./agent.ts";
import { say } from "./log.ts";
import { turnPrompt } from "./prompts.ts";
import type { Slot } from "./slot.ts";

/** A run that holds no task has no budget to end it. */
const TURN_SECONDS = 30 * 60;

/** The mail that is not yet handled, if any of it wakes an agent. Acks alone are acknowledged. */
export async function wakingMail({ board }: Slot): Promise<Message[]> {
  let { messages } = await board.inbox();
  while (messages.length > 0 && messages.every(({ kind }) => kind === "ack"))
    ({ messages } = await board.inbox({ handledThrough: messages.at(-1)?.id }));
  return messages;
}

/** With worktrees, not even a run that holds no task is let into the user's checkout. */
async function runAside(slot: Slot, prompt: string): Promise<Run> {
  const { repository, options, name, runner } = slot;
  const run = (cwd: string): Promise<Run> =>
    runAgent(slot, prompt, { cwd, signal: runner.stopped, log: name, timeoutSeconds: TURN_SECONDS });
  if (!repository || !options.worktree) return run(options.repo);
  const dir = join(slot.folder, `aside-${name}`);
  return withCheckout(repository, { dir, commit: await tipOf(repository, options.land) }, () => run(dir));
}

/** Starts the command with the `resume` text and the mail, which counts as handled only if the run succeeds. */
export async function runTurn(slot: Slot, mail: Message[]): Promise<boolean> {
  const { board, runner } = slot;
  const run = await runAside(slot, turnPrompt(await board.resume(), mail));
  if (run.failure && !runner.stopped.aborted) runner.backOff(run.failure);
  const last = mail.at(-1);
  if (last && !run.failure) await board.inbox({ handledThrough: last.id, limit: 0 });
  return !run.failure;
}

/** Returns whether there was any waking mail. Whether or not the run succeeds, look again afterwards. */
export async function answerMail(slot: Slot): Promise<boolean> {
  const mail = await wakingMail(slot);
  if (mail.length === 0) return false;
  say(slot.name, `starting for ${mail.length} message(s)`);
  await runTurn(slot, mail);
  return true;
}
