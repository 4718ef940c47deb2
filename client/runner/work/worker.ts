import type { Intent, StepReply } from "../../../worker/protocol/allocations.ts";
import type { Spend } from "../../../worker/protocol/contract.ts";
import { excerpt, listPaths } from "../../common/excerpt.ts";
import { hasUnreportedWork, recordStep, type StepBody } from "../../git/checkout.ts";
import { RemoteError } from "../../git/remote.ts";
import { isRefusal } from "../../sdk/errors.ts";
import { type Run, runAgent } from "../agent.ts";
import { attachDiffIfUnverified } from "../attachments/diff.ts";
import type { RoleHandler } from "../claiming.ts";
import type { HeldJob } from "../held-job.ts";
import { workPrompt } from "../prompts.ts";
import type { Slot } from "../slot.ts";
import { type SavedConversation, savedConversation } from "./conversation.ts";
import { AMENDED, Relay } from "./relay.ts";
import { beginRevert } from "./revert.ts";
import { inWorkplace, type Workplace } from "./workplace.ts";

interface RunContext {
  slot: Slot;
  held: HeldJob;
  place: Workplace;
  conversation: SavedConversation;
}

/** A run, with what its agent asked for and what is not booked yet. */
type EndedRun = Run & { intent: Intent | undefined; spent: Spend | undefined };
/** A step that the board took, or why it would not, with the spend that it has yet to hear of. */
type Recorded = ({ reply: StepReply; refusal?: never } | { reply?: never; refusal: string }) & { owed?: Spend };

const NOTE_CHARS = 4_000;

async function runOnce(
  { slot, held, place, conversation }: RunContext,
  notices: string[],
  relay: Relay,
): Promise<EndedRun> {
  const { job } = held;
  const lingered = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  held.onIntent = ({ action }) => {
    clearTimeout(timer);
    if (action !== "continue") timer = setTimeout(() => lingered.abort(), slot.options.grace * 1000);
  };
  held.onNews = (news) => relay.onNews(news);
  const run = await runAgent(
    slot,
    workPrompt(job.brief, notices),
    {
      ...{ cwd: place.cwd, signal: AbortSignal.any([held.signal, lingered.signal]), log: held.log },
      ...{ held, booking: held.booking, conversation },
      rebrief: (notice) => workPrompt(job.brief, [notice]),
      onRun(running) {
        relay.steer = running.steerable ? (text) => running.steer(text) : undefined;
      },
    },
    { MUSTER_ALLOCATION: String(job.allocation.id), MUSTER_TASK: String(held.taskId) },
  ).finally(() => {
    held.onIntent = undefined;
    held.onNews = undefined;
    clearTimeout(timer);
  });
  await relay.close(run.ending.kind === "finished");
  const obstacle = await place.settle();
  const asked = await held.takeIntent();
  const intent: Intent | undefined = obstacle ? { action: "escalate", note: obstacle } : asked;
  const spent = await held.booking.takeRest();
  return { ...run, failure: lingered.signal.aborted ? undefined : run.failure, intent, spent };
}

async function record(
  { slot, held, place }: RunContext,
  note: string | undefined,
  spent: Spend | undefined,
): Promise<Recorded> {
  let paths: string[] = [];
  let counted = false;
  const send = async (body: StepBody): Promise<StepReply> => {
    paths = body.changed ?? [];
    if (place.checkout.branch) await slot.repository?.branches.publish(place.checkout.branch);
    const reply = await held.job.step({ ...body, calls: held.calls.summary });
    counted ||= body.spent !== undefined;
    // A step that waited on a re-read has had its spend counted.
    return reply.applied || held.ended ? reply : held.job.step({ ...body, spent: undefined });
  };
  try {
    const reply = await recordStep(place.checkout, send, { note, spent });
    const change = reply.progress ? `changed ${listPaths(paths, 5)}` : `no progress (${reply.noopStreak} in a row)`;
    held.say(reply.directive === "stop" ? `escalated. ${reply.reason}` : `step: ${change}`);
    return { reply };
  } catch (error) {
    if (error instanceof RemoteError) {
      await held.releaseForOutage(error.message, spent);
      return { refusal: error.message };
    }
    if (!isRefusal(error, "out_of_scope", "over_limit", "too_large", "invalid")) throw error;
    const refused = listPaths(error.problem.paths ?? paths);
    const why = error.code === "out_of_scope" ? "they are outside the scope" : error.message;
    return {
      owed: counted || error.problem.spentCounted ? undefined : spent,
      refusal: `The board refused the changes to ${refused}: ${why}\nThey are still in the files. Undo them, or escalate.`,
    };
  }
}

/** The agent has asked to give the task up. What it changed is a step, and an empty run must not pre-empt its reason. */
async function letGo(context: RunContext, intent: Intent, note: string | undefined, run: EndedRun): Promise<void> {
  const { held, place } = context;
  const recorded = (await hasUnreportedWork(place.checkout)) ? await record(context, note, run.spent) : undefined;
  if (held.ended) return;
  const spent = recorded ? recorded.owed : run.spent;
  const handoff = [recorded?.refusal, note].filter(Boolean).join("\n\n");
  if (intent.action === "release") return held.release(handoff, { retryAfterSeconds: intent.retryAfterSeconds, spent });
  const { question } = intent;
  const { task } = await held.job.escalate({
    note: handoff || undefined,
    question,
    spent,
    calls: held.calls.summary,
    asSupervisor: true,
  });
  held.say(`escalated (${task.escalation?.reason}). ${task.escalation?.detail}`);
}

/** The runner is stopping. The next holder gets the work so far, and is told where it is. */
async function handOff(context: RunContext, note: string | undefined, spent: Spend | undefined): Promise<void> {
  const { slot, held, place } = context;
  const { branch, dir } = place.checkout;
  const recorded = (await hasUnreportedWork(place.checkout)) ? await record(context, note, spent) : undefined;
  if (held.ended) return;
  const stopped = `The runner stopped: ${slot.runner.reason}. The unfinished work is ${branch ? `on the branch ${branch}` : `in ${dir}`}.`;
  await held.release([stopped, recorded?.refusal, note].filter(Boolean).join("\n\n"), {
    retryAfterSeconds: 0,
    spent: recorded ? recorded.owed : spent,
  });
}

/** Returns a notice for another run, if a state check failed. */
async function submit({ slot, held }: RunContext, summary: string | undefined): Promise<string | undefined> {
  await attachDiffIfUnverified(slot, held);
  try {
    const { task, checks } = await held.job.submit({ summary, asSupervisor: true });
    if (!held.ended)
      return `Your work was submitted, and these checks failed:\n${checks.map(({ evidence }) => evidence).join("\n")}`;
    held.say(`submitted, now ${task.status}`);
  } catch (error) {
    if (isRefusal(error, "reread_required")) return AMENDED;
    if (!isRefusal(error, "unsettled_effect")) throw error;
    await held.release(`The agent exited and left an effect unsettled. ${error.message}`);
  }
  return undefined;
}

/** Runs the command once and acts on how it ended. Returns the notice for another run, if there is to be one. */
async function iterate(context: RunContext, notices: string[]): Promise<string | undefined> {
  const { slot, held } = context;
  const relay = new Relay(slot, held);
  const run = await runOnce(context, notices, relay);
  const { intent, spent, ending, brake } = run;
  // A loop would go on in its conversation, and an agent that asks to continue has asked for a fresh one.
  if (brake?.kind === "repeats" || intent?.action === "continue" || (ending.kind === "capped" && !ending.resumable))
    context.conversation.forget();
  const cutShort =
    intent?.action === "submit" ? undefined : (brake?.reason ?? (ending.kind === "capped" ? ending.detail : undefined));
  const note = excerpt(intent?.note ?? cutShort ?? run.text, NOTE_CHARS) || undefined;

  if (held.ended) await held.release("The board could not be reached.", { retryAfterSeconds: 0, spent });
  else if (intent?.action === "release" || intent?.action === "escalate") await letGo(context, intent, note, run);
  else if (run.failure && (slot.runner.stopped.aborted || slot.runner.capped)) await handOff(context, note, spent);
  else if (run.failure) await held.releaseForOutage(run.failure, spent);
  else {
    const { reply, refusal, owed } = await record(context, note, spent);
    if (!reply && !held.ended) await held.release([refusal, note].filter(Boolean).join("\n\n"), { spent: owed });
    if (!reply || held.ended) return undefined;
    if (reply.directive === "finish") return submit(context, note);
    // The run's work is a step, and its loop is another, which changed nothing.
    if (brake?.kind === "repeats" && reply.progress) await record(context, note, undefined);
    if (held.ended) return undefined;
    if (cutShort) return `Your last run was ended before you had finished, and its files are kept. ${cutShort}`;
    if (relay.amended) return AMENDED;
    return intent?.action === "continue"
      ? `You asked to continue.${note ? ` Your note: ${note}` : ""}`
      : submit(context, note);
  }
  return undefined;
}

/** Git does a revert by itself where it can. Returns the notices for the first run, if there is to be one. */
async function begin(context: RunContext): Promise<string[] | undefined> {
  const { slot, held, place } = context;
  const undoing = await beginRevert(slot, held, place.checkout.dir);
  if (!undoing || "notices" in undoing) return [...place.notices, ...(undoing?.notices ?? [])];
  if ("obstacle" in undoing) {
    await held.job.escalate({ note: undoing.obstacle, asSupervisor: true });
    held.say(`escalated. ${undoing.obstacle}`);
    return undefined;
  }
  const { refusal } = await record(context, undoing.summary, undefined);
  const notice = held.ended ? undefined : (refusal ?? (await submit(context, undoing.summary)));
  if (notice !== undefined) held.briefStale = true;
  return notice === undefined ? undefined : [notice];
}

async function workOn(context: RunContext): Promise<void> {
  const { slot, held } = context;
  let notices = await begin(context);
  while (notices) {
    if (slot.runner.closing.aborted) return handOff(context, notices.join("\n"), undefined);
    if (held.briefStale) {
      held.briefStale = false;
      await held.job.reread();
    }
    const notice = await iterate(context, notices);
    if (notice === undefined) return;
    notices = [notice];
    held.briefStale = true;
  }
}

export const workerHandler: RoleHandler = {
  status: "queued",
  handle: (slot, held) =>
    inWorkplace(slot, held, async (place) =>
      workOn({ slot, held, place, conversation: await savedConversation(slot, held.taskId) }),
    ),
};
