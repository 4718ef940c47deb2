import { join } from "node:path";
import type { Message } from "../../worker/protocol/mail.ts";
import { tipOf, withCheckout } from "../git/repository.ts";
import { type Run, runAgent } from "./agent.ts";
import { say } from "./log.ts";
import { turnPrompt } from "./prompts.ts";
import type { Seat } from "./slot.ts";

/** A run that holds no task has no budget to end it. */
const TURN_SECONDS = 30 * 60;

/** The mail that is not yet handled, if any of it wakes an agent. Acks alone are acknowledged. */
export async function wakingMail({ board }: Seat): Promise<Message[]> {
  let { messages } = await board.inbox();
  while (messages.length > 0 && messages.every(({ kind }) => kind === "ack"))
    ({ messages } = await board.inbox({ handledThrough: messages.at(-1)?.id }));
  return messages;
}

/** With worktrees, not even a run that holds no task is let into the user's checkout. */
async function runAside(seat: Seat, prompt: string): Promise<Run> {
  const { repository, options, name, shift } = seat;
  const run = (cwd: string): Promise<Run> =>
    runAgent(seat, prompt, { cwd, signal: shift.stopped, log: name, timeoutSeconds: TURN_SECONDS });
  if (!repository || !options.worktree) return run(options.repo);
  const dir = join(seat.folder, `aside-${name}`);
  return withCheckout(repository, { dir, commit: await tipOf(repository, options.land) }, () => run(dir));
}

/** Starts the command with the `resume` text and the mail, which counts as handled only if the run succeeds. */
export async function runTurn(seat: Seat, mail: Message[]): Promise<boolean> {
  const { board, shift } = seat;
  const run = await runAside(seat, turnPrompt(await board.resume(), mail));
  if (run.failure && !shift.stopped.aborted) shift.backOff(run.failure);
  const last = mail.at(-1);
  if (last && !run.failure) await board.inbox({ handledThrough: last.id, limit: 0 });
  return !run.failure;
}

/** Returns whether there was any waking mail. Whether or not the run succeeds, look again afterwards. */
export async function answerMail(seat: Seat): Promise<boolean> {
  const mail = await wakingMail(seat);
  if (mail.length === 0) return false;
  say(seat.name, `starting for ${mail.length} message(s)`);
  await runTurn(seat, mail);
  return true;
}
