import { LIMITS } from "../../worker/protocol/limits.ts";
import type { Output } from "../../worker/protocol/table.ts";
import { LaunchError } from "../common/process.ts";
import { isRefusal } from "../sdk/errors.ts";
import { sleep } from "../sdk/time.ts";
import { Holding } from "./held-job.ts";
import { messageOf, say } from "./log.ts";
import { answerMail } from "./mail.ts";
import type { Seat } from "./slot.ts";

export interface Trade {
  /** The status of the tasks that it claims. */
  status: "queued" | "verifying";
  /** Does one allocation. If it returns with the allocation still live, the task is released. */
  handle: (seat: Seat, holding: Holding) => Promise<void>;
}

const DRAIN_POLL_MS = 1_000;

/** A verifier with no reviewing agent has nobody to read mail, and leaves it unread. */
function readsMail({ options }: Seat): boolean {
  return options.command.length > 0;
}

/** Gives back whatever this agent holds that no job is working on. That also fences a holder which only stalled. */
async function releaseStrays({ board, name }: Seat, note: string): Promise<void> {
  for (const { id, taskId } of (await board.listAllocations({ agent: name, live: true })).allocations) {
    await board.release({ id, note, retryAfterSeconds: 0, asSupervisor: true }).catch((error: unknown) => {
      if (!isRefusal(error, "allocation_ended")) throw error;
    });
    say(name, `task ${taskId}: released. ${note}`);
  }
}

/** The ids of the first tasks that this agent could claim, best first. */
async function claimable({ board, name, options }: Seat, trade: Trade): Promise<number[]> {
  const labels = options.labels ?? [];
  const { tasks } = await board.listTasks({ status: trade.status, label: labels[0], limit: 200 });
  return tasks
    .filter((task) => labels.every((label) => task.labels.includes(label)))
    .filter(({ notBefore, waitingOn, assignee }) =>
      trade.status === "queued"
        ? waitingOn.length === 0 && (assignee ?? name) === name
        : waitingOn[0]?.who === "verifier" && !(Date.parse(notBefore ?? "") > Date.now()),
    )
    .sort((a, b) => a.priority - b.priority || a.id - b.id)
    .map(({ id }) => id);
}

async function claim(seat: Seat, trade: Trade): Promise<Output<"claim">> {
  const { board, options, shift } = seat;
  const terms = { labels: options.labels, leaseSeconds: options.lease, supervised: true };
  if (shift.outage.tried.size > 0) {
    // The fault may lie in the tasks that failed, and they must not starve the rest.
    const taskId = (await claimable(seat, trade)).find((id) => !shift.outage.tried.has(id));
    const claimed = taskId === undefined ? undefined : await board.claim({ ...terms, taskId });
    if (claimed?.allocation) return claimed;
  }
  return board.claim(terms);
}

/** It only peeks, so a wait that is cut off leaves no task held by nobody. */
async function waitForWork(seat: Seat): Promise<void> {
  const { board, options, shift } = seat;
  const terms = { labels: options.labels, waitSeconds: LIMITS.waitSeconds, wakeOnMail: readsMail(seat) };
  await board.claim({ ...terms, peek: true }, { signal: shift.closing });
}

async function hold(seat: Seat, trade: Trade, holding: Holding): Promise<void> {
  const { shift } = seat;
  const handBack = (): Promise<void> =>
    holding.release(`The runner stopped: ${shift.reason}.`, { retryAfterSeconds: 0 });
  try {
    holding.say(`claimed "${holding.job.brief.title}"`);
    if (!shift.closing.aborted) await trade.handle(seat, holding);
    if (!holding.ended) await handBack();
  } catch (error) {
    if (error instanceof LaunchError || isRefusal(error, "unauthenticated")) throw error;
    if (holding.ended) holding.say(messageOf(error));
    else if (shift.stopped.aborted) await handBack();
    else await holding.releaseForOutage(`The runner could not work on it: ${messageOf(error)}`);
  } finally {
    await holding.close();
  }
}

/** Does one task and the mail. Returns what the queue waits on, if there was neither. */
async function takeWork(seat: Seat, trade: Trade, mail: { due: boolean }): Promise<string[] | undefined> {
  const { options, shift } = seat;
  if (options.drain && shift.outage.paused && (await claimable(seat, trade)).length === 0) return [];
  await shift.outage.wait(shift.closing);
  if (shift.closing.aborted) return undefined;
  const claimed = await claim(seat, trade);
  if (claimed.allocation) await hold(seat, trade, new Holding(seat, claimed));
  mail.due ||= claimed.unread > 0 && readsMail(seat);
  if (mail.due && !shift.outage.paused && !shift.closing.aborted) mail.due = await answerMail(seat);
  return claimed.allocation || mail.due ? undefined : claimed.waitingOn.map(({ detail }) => detail);
}

/** One job's loop, until the shift closes. */
export async function claimUntilClosed(seat: Seat, trade: Trade): Promise<void> {
  const { name, options, shift } = seat;
  // An earlier runner may have read mail and died before it was handled.
  const mail = { due: readsMail(seat) };
  let idle = false;
  const goRound = async (): Promise<void> => {
    const { finished } = shift;
    shift.noteBusy(name);
    const waitingOn = await takeWork(seat, trade, mail);
    if (waitingOn && !idle) say(name, `nothing to claim. ${waitingOn.slice(0, 3).join(" ")}`.trim());
    idle = waitingOn !== undefined;
    if (!idle) shift.finished += 1;
    else if (!options.drain) await waitForWork(seat);
    else {
      shift.noteIdle(name, finished);
      await sleep(DRAIN_POLL_MS, shift.closing);
    }
  };
  try {
    await releaseStrays(seat, "Its runner was restarted.");
    await shift.repeat(() =>
      goRound().catch((error: unknown) =>
        isRefusal(error, "at_capacity")
          ? releaseStrays(seat, "It was claimed outside the runner.")
          : Promise.reject(error),
      ),
    );
  } catch (error) {
    await releaseStrays({ ...seat, board: seat.brisk }, `The runner stopped: ${messageOf(error)}`).catch(() => {});
    throw error;
  }
}
