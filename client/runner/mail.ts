import { join } from "node:path";
import type { Spend } from "../../worker/protocol/contract.ts";
import type { Message } from "../../worker/protocol/mail.ts";
import { withCheckout } from "../git/own-checkout.ts";
import { tipOf } from "../git/repository.ts";
import { sleep } from "../sdk/time.ts";
import { type Run, runAgent } from "./agent.ts";
import { say } from "./log.ts";
import { turnPrompt } from "./prompts.ts";
import type { Slot } from "./slot.ts";
import { Booking } from "./watch/booking.ts";

/** A run that holds no task has no budget to end it. */
const TURN_SECONDS = 30 * 60;
const DAILY_BUDGET_POLL_MS = 60_000;

/** The mail that is not yet handled, if any of it wakes an agent. Acks alone are acknowledged. */
export async function wakingMail({ board }: Slot): Promise<Message[]> {
  let { messages } = await board.inbox();
  while (messages.length > 0 && messages.every(({ kind }) => kind === "ack"))
    ({ messages } = await board.inbox({ handledThrough: messages.at(-1)?.id }));
  return messages;
}

/** With worktrees, not even a run that holds no task is let into the user's checkout. */
async function runAside(slot: Slot, prompt: string, booking: Booking): Promise<Run> {
  const { repository, options, name, runner } = slot;
  const run = (cwd: string): Promise<Run> =>
    runAgent(slot, prompt, { cwd, signal: runner.stopped, log: name, timeoutSeconds: TURN_SECONDS, booking });
  if (!repository || !options.worktree) return run(options.repo);
  const dir = join(slot.folder, `aside-${name}`);
  return withCheckout(repository, { dir, commit: await tipOf(repository, options.land) }, run);
}

/** A run that holds no task spends from the day's budget. Once that is spent, nothing is left for the run. */
async function runBooked(slot: Slot, prompt: string): Promise<Run> {
  const over = new AbortController();
  let left: Spend = {};
  const send = async (spent: Spend | undefined): Promise<void> => {
    const { waitingOn } = await slot.board.reportSpend({ spent, project: slot.options.project });
    if (waitingOn.length > 0) left = { tokens: 0 };
  };
  const booking = new Booking({ left: () => left, send, signal: over.signal });
  void booking.run();
  try {
    return await runAside(slot, prompt, booking);
  } finally {
    over.abort();
    const rest = await booking.takeRest();
    if (rest) await send(rest);
  }
}

/** Returns false, after a pause, while a daily budget is spent. */
async function maySpend({ board, options, runner }: Slot): Promise<boolean> {
  const [wait] = (await board.reportSpend({ project: options.project })).waitingOn;
  if (!wait) return true;
  runner.warnOnce(`Mail and decisions wait for the daily budget. ${wait.detail}`);
  if (runner.limits.drain) runner.close("the daily budget is spent");
  await sleep(DAILY_BUDGET_POLL_MS, runner.closing);
  return false;
}

/** Starts the command with the `resume` text and the mail, which counts as handled only if the run succeeds. */
export async function runTurn(slot: Slot, mail: Message[]): Promise<boolean> {
  const { board, runner } = slot;
  if (!(await maySpend(slot))) return false;
  const run = await runBooked(slot, turnPrompt(await board.resume(), mail));
  if (run.failure && !runner.closing.aborted) slot.outage.fail(run.failure);
  const handled = !run.failure && run.brake?.kind !== "budget";
  const last = mail.at(-1);
  if (last && handled) await board.inbox({ handledThrough: last.id, limit: 0 });
  return handled;
}

/** Returns whether there was any waking mail. Whether or not the run succeeds, look again afterwards. */
export async function answerMail(slot: Slot): Promise<boolean> {
  const mail = await wakingMail(slot);
  if (mail.length === 0) return false;
  say(slot.name, `starting for ${mail.length} message(s)`);
  await runTurn(slot, mail);
  return true;
}
