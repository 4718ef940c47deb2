import { LIMITS } from "../../worker/protocol/limits.ts";
import type { Output } from "../../worker/protocol/table.ts";
import { LaunchError } from "../common/process.ts";
import { isRefusal } from "../sdk/errors.ts";
import { sleep } from "../sdk/time.ts";
import { waitingClaim } from "../sdk/waiting-claim.ts";
import { HeldJob } from "./held-job.ts";
import { messageOf, say } from "./log.ts";
import { answerMail } from "./mail.ts";
import type { Slot } from "./slot.ts";

export interface RoleHandler {
  /** The status of the tasks that it claims. */
  status: "queued" | "verifying";
  /** Does one allocation. If it returns with the allocation still live, the task is released. */
  handle: (slot: Slot, held: HeldJob) => Promise<void>;
  /** Runs once, before the first claim. */
  begin?: (slot: Slot) => Promise<void>;
  /** Whether the tasks that it put aside for an operator must go on waiting. The board would still grant them. */
  leavesWaiting?: (slot: Slot) => Promise<boolean>;
}

const WAITING_POLL_MS = 5_000;
/** A task that is put off for longer is scheduled, and not backing off. */
const RETRY_WITHIN_MS = 30 * 60_000;

/** A verifier with no reviewing agent has nobody to read mail, and leaves it unread. */
function readsMail({ harnesses }: Slot): boolean {
  return harnesses.all.length > 0;
}

/** Gives back whatever this agent holds that no job is working on. That also fences a holder which only stalled. */
async function releaseUnworked({ board, name }: Slot, note: string): Promise<void> {
  for (const { id, taskId } of (await board.listAllocations({ agent: name, live: true })).allocations) {
    await board.release({ id, note, retryAfterSeconds: 0, asSupervisor: true }).catch((error: unknown) => {
      if (!isRefusal(error, "allocation_ended")) throw error;
    });
    say(name, `task ${taskId}: released. ${note}`);
  }
}

/** The ids of the first tasks that this agent could claim, best first. */
async function claimable({ board, name, options }: Slot, handler: RoleHandler): Promise<number[]> {
  const labels = options.labels ?? [];
  const { tasks } = await board.listTasks({
    status: handler.status,
    project: options.project,
    label: labels[0],
    limit: 200,
  });
  return tasks
    .filter((task) => labels.every((label) => task.labels.includes(label)))
    .filter(({ notBefore, waitingOn, assignee }) =>
      handler.status === "queued"
        ? waitingOn.length === 0 && (assignee ?? name) === name
        : waitingOn[0]?.who === "verifier" && !(Date.parse(notBefore ?? "") > Date.now()),
    )
    .sort((a, b) => a.priority - b.priority || a.id - b.id)
    .map(({ id }) => id);
}

/** Whether a task that could not be claimed at `since` waits only for the end of a pause. */
async function awaitsRetry({ board, options, outage }: Slot, { status }: RoleHandler, since: number): Promise<boolean> {
  const { tasks } = await board.listTasks({ status, project: options.project, limit: 200 });
  return tasks.some(({ id, notBefore, waitingOn }) => {
    const at = Date.parse(notBefore ?? "");
    if (!(at > since) || waitingOn.some(({ gate, who }) => gate !== "time" && who !== "verifier")) return false;
    // A verifier also puts a task off for what only a person can mend, and would do so for ever.
    return outage.tried.has(id) || (status === "queued" && at < since + RETRY_WITHIN_MS);
  });
}

/** Claims a task. With `wait`, it waits for one, or for mail. */
async function claim(slot: Slot, handler: RoleHandler, wait: boolean): Promise<Output<"claim">> {
  const { board, options, outage, runner } = slot;
  const terms = { project: options.project, labels: options.labels, leaseSeconds: options.lease, supervised: true };
  if (await handler.leavesWaiting?.(slot)) {
    if (wait) await sleep(WAITING_POLL_MS, runner.closing);
    const [taskId] = await claimable(slot, handler);
    return taskId === undefined ? { allocation: null, waitingOn: [], unread: 0 } : board.claim({ ...terms, taskId });
  }
  if (outage.tried.size > 0) {
    // The fault may lie in the tasks that failed, and they must not starve the rest.
    const taskId = (await claimable(slot, handler)).find((id) => !outage.tried.has(id));
    const claimed = taskId === undefined ? undefined : await board.claim({ ...terms, taskId });
    if (claimed?.allocation) return claimed;
  }
  if (!wait) return board.claim(terms);
  const waiting = { ...terms, waitSeconds: LIMITS.waitSeconds, wakeOnMail: readsMail(slot) };
  const claimed = await waitingClaim(board, waiting, { signal: runner.closing });
  if (claimed.allocation === null || !outage.paused) return claimed;
  await releaseUnworked(slot, "An outage began while its runner waited.");
  return { allocation: null, waitingOn: [], unread: claimed.unread };
}

/** Does one allocation, on the task's own landing branch if it has one. */
async function handle(slot: Slot, handler: RoleHandler, held: HeldJob): Promise<void> {
  const landing = await slot.options.landingFor?.(held.taskId);
  if (!landing) return handler.handle(slot, held);
  if ("branch" in landing) return handler.handle({ ...slot, options: { ...slot.options, land: landing.branch } }, held);
  await held.job.escalate({ question: { text: landing.question }, asSupervisor: true });
  held.say(`escalated. ${landing.question}`);
}

async function hold(slot: Slot, handler: RoleHandler, held: HeldJob): Promise<void> {
  const { runner } = slot;
  const handBack = (): Promise<void> => held.release(`The runner stopped: ${runner.reason}.`, { retryAfterSeconds: 0 });
  try {
    held.say(`claimed "${held.job.brief.title}"`);
    if (!runner.closing.aborted) await handle(slot, handler, held);
    if (held.job.signal.reason === "verdict") slot.outage.recover(slot.name);
    if (!held.ended) await handBack();
  } catch (error) {
    if (error instanceof LaunchError || isRefusal(error, "unauthenticated")) throw error;
    if (held.ended) held.say(messageOf(error));
    else if (runner.stopped.aborted) await handBack();
    else await held.releaseForOutage(`The runner could not work on it: ${messageOf(error)}`);
  } finally {
    await held.close();
  }
}

/** Does one task and the mail. Returns what the queue waits on, if there was neither. */
async function takeWork(slot: Slot, handler: RoleHandler, wait: boolean): Promise<string[] | undefined> {
  const { runner, outage, mail } = slot;
  if (runner.limits.drain && outage.paused && (await claimable(slot, handler)).length === 0) return [];
  await outage.wait(runner.closing);
  if (runner.closing.aborted) return undefined;
  const claimed = await claim(slot, handler, wait);
  if (claimed.allocation) await hold(slot, handler, new HeldJob(slot, claimed));
  mail.due ||= claimed.unread > 0 && readsMail(slot);
  if (mail.due && !outage.paused && !runner.closing.aborted) mail.due = await answerMail(slot);
  return claimed.allocation || mail.due ? undefined : claimed.waitingOn.map(({ detail }) => detail);
}

/** One job's loop, until the runner closes. */
export async function claimUntilClosed(slot: Slot, handler: RoleHandler): Promise<void> {
  const { name, runner } = slot;
  let idle = false;
  const goRound = async (): Promise<void> => {
    const { finished } = runner;
    const lookedAt = Date.now();
    const waitingOn = await takeWork(slot, handler, idle && !runner.limits.drain);
    if (waitingOn && !idle) say(name, `nothing to claim. ${waitingOn.slice(0, 3).join(" ")}`.trim());
    idle = waitingOn !== undefined;
    if (!idle) runner.finished += 1;
    if (!idle || !runner.limits.drain) return;
    if (runner.limits.waitsForRetries && (await awaitsRetry(slot, handler, lookedAt)))
      await sleep(WAITING_POLL_MS, runner.closing);
    else await runner.restWhileDraining(name, finished);
  };
  try {
    await releaseUnworked(slot, "Its runner was restarted.");
    await handler.begin?.(slot);
    await runner.repeat(slot.outage, () =>
      goRound().catch((error: unknown) =>
        isRefusal(error, "at_capacity")
          ? releaseUnworked(slot, "It was claimed outside the runner.")
          : Promise.reject(error),
      ),
    );
  } catch (error) {
    await releaseUnworked(
      { ...slot, board: slot.boardWithoutRetries },
      `The runner stopped: ${messageOf(error)}`,
    ).catch(() => {});
    throw error;
  }
}
