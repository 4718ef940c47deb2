import type { Intent, StepReply } from "../../../worker/protocol/allocations.ts";
import type { Brief } from "../../../worker/protocol/brief.ts";
import type { Spend } from "../../../worker/protocol/contract.ts";
import { excerpt, listPaths } from "../../common/excerpt.ts";
import { hasUnreportedWork, recordStep, type StepBody } from "../../git/checkout.ts";
import { isRefusal } from "../../sdk/errors.ts";
import { type Run, runAgent } from "../agent.ts";
import type { Trade } from "../claiming.ts";
import type { Holding } from "../held-job.ts";
import { workPrompt } from "../prompts.ts";
import type { Seat } from "../slot.ts";
import { inWorkplace, type Workplace } from "./workplace.ts";

interface Scene {
  seat: Seat;
  holding: Holding;
  place: Workplace;
}

/** A run, with what its agent asked for. */
type Ending = Run & { intent: Intent | undefined };
/** A step that the board took, or why it would not. */
type Recorded = { reply: StepReply; refusal?: never } | { reply?: never; refusal: string };

const NOTE_CHARS = 4_000;
const AMENDED = "The contract changed while you worked. Make the work fit it.";

async function runOnce({ seat, holding, place }: Scene, notices: string[]): Promise<Ending> {
  const { job } = holding;
  const lingered = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  holding.onIntent = ({ action }) => {
    clearTimeout(timer);
    if (action !== "continue") timer = setTimeout(() => lingered.abort(), seat.options.grace * 1000);
  };
  const run = await runAgent(
    seat,
    workPrompt(job.brief, notices),
    { cwd: place.checkout.dir, signal: AbortSignal.any([holding.signal, lingered.signal]), log: holding.log },
    { MUSTER_ALLOCATION: String(job.allocation.id), MUSTER_TASK: String(holding.taskId) },
  ).finally(() => {
    holding.onIntent = undefined;
    clearTimeout(timer);
  });
  await place.settle();
  return { ...run, failure: lingered.signal.aborted ? undefined : run.failure, intent: await holding.takeIntent() };
}

async function record(
  { holding, place }: Scene,
  note: string | undefined,
  spent: Spend | undefined,
): Promise<Recorded> {
  let paths: string[] = [];
  const send = async (body: StepBody): Promise<StepReply> => {
    paths = body.changed ?? [];
    const reply = await holding.job.step(body);
    // A step that waited on a re-read has had its spend counted.
    return reply.applied || holding.ended ? reply : holding.job.step({ ...body, spent: undefined });
  };
  try {
    const reply = await recordStep(place.checkout, send, { note, spent });
    const change = reply.progress ? `changed ${listPaths(paths, 5)}` : `no progress (${reply.noopStreak} in a row)`;
    holding.say(reply.directive === "stop" ? `escalated. ${reply.reason}` : `step: ${change}`);
    return { reply };
  } catch (error) {
    if (!isRefusal(error, "out_of_scope", "over_limit", "too_large", "invalid")) throw error;
    const refused = listPaths(error.problem.paths ?? paths);
    const why = error.code === "out_of_scope" ? "they are outside the scope" : error.message;
    return {
      refusal: `The board refused the changes to ${refused}: ${why}\nThey are still in the files. Undo them, or escalate.`,
    };
  }
}

/** The agent has asked to give the task up. What it changed is a step, and an empty run must not pre-empt its reason. */
async function letGo(scene: Scene, intent: Intent, note: string | undefined, run: Ending): Promise<void> {
  const { holding, place } = scene;
  const recorded = (await hasUnreportedWork(place.checkout)) ? await record(scene, note, run.spent) : undefined;
  if (holding.ended) return;
  const spent = recorded?.reply ? undefined : run.spent;
  const handoff = [recorded?.refusal, note].filter(Boolean).join("\n\n");
  if (intent.action === "release")
    return holding.release(handoff, { retryAfterSeconds: intent.retryAfterSeconds, spent });
  const { question } = intent;
  const { task } = await holding.job.escalate({ note: handoff || undefined, question, spent, asSupervisor: true });
  holding.say(`escalated (${task.escalation?.reason}). ${task.escalation?.detail}`);
}

/** The runner is stopping. The next holder gets the work so far, and is told where it is. */
async function handOff(scene: Scene, note: string | undefined, spent: Spend | undefined): Promise<void> {
  const { seat, holding, place } = scene;
  const { branch, dir } = place.checkout;
  const recorded = (await hasUnreportedWork(place.checkout)) ? await record(scene, note, spent) : undefined;
  if (holding.ended) return;
  const stopped = `The runner stopped: ${seat.shift.reason}. The unfinished work is ${branch ? `on the branch ${branch}` : `in ${dir}`}.`;
  await holding.release([stopped, recorded?.refusal, note].filter(Boolean).join("\n\n"), {
    retryAfterSeconds: 0,
    spent: recorded?.reply ? undefined : spent,
  });
}

/** Returns a notice for another run, if a state check failed. */
async function submit({ holding }: Scene, summary: string | undefined): Promise<string | undefined> {
  try {
    const { task, checks } = await holding.job.submit({ summary, asSupervisor: true });
    if (!holding.ended)
      return `Your work was submitted, and these checks failed:\n${checks.map(({ evidence }) => evidence).join("\n")}`;
    holding.say(`submitted, now ${task.status}`);
  } catch (error) {
    if (isRefusal(error, "reread_required")) return AMENDED;
    if (!isRefusal(error, "unsettled_effect")) throw error;
    await holding.release(`The agent exited and left an effect unsettled. ${error.message}`);
  }
  return undefined;
}

function isAmended(given: Brief, now: Brief): boolean {
  return given.contractVersion !== now.contractVersion || given.constraints.join("\0") !== now.constraints.join("\0");
}

/** Runs the command once and acts on how it ended. Returns the notice for another run, if there is to be one. */
async function iterate(scene: Scene, notices: string[]): Promise<string | undefined> {
  const { seat, holding } = scene;
  const given = holding.job.brief;
  const run = await runOnce(scene, notices);
  const { intent, spent } = run;
  const note = excerpt(intent?.note ?? run.text, NOTE_CHARS) || undefined;

  if (holding.ended) await holding.release("The board could not be reached.", { retryAfterSeconds: 0, spent });
  else if (intent?.action === "release" || intent?.action === "escalate") await letGo(scene, intent, note, run);
  else if (run.failure && seat.shift.stopped.aborted) await handOff(scene, note, spent);
  else if (run.failure) await holding.releaseForOutage(run.failure, spent);
  else {
    const { reply, refusal } = await record(scene, note, spent);
    if (!reply) await holding.release([refusal, note].filter(Boolean).join("\n\n"), { spent });
    if (!reply || holding.ended) return undefined;
    if (reply.directive === "finish") return submit(scene, note);
    if (isAmended(given, holding.job.brief)) return AMENDED;
    return intent?.action === "continue"
      ? `You asked to continue.${note ? ` Your note: ${note}` : ""}`
      : submit(scene, note);
  }
  return undefined;
}

async function workOn(scene: Scene): Promise<void> {
  const { seat, holding, place } = scene;
  let { notices } = place;
  for (;;) {
    if (seat.shift.closing.aborted) return handOff(scene, notices.join("\n"), undefined);
    const notice = await iterate(scene, notices);
    if (notice === undefined) return;
    notices = [notice];
    await holding.job.reread();
  }
}

export const working: Trade = {
  status: "queued",
  handle: (seat, holding) => inWorkplace(seat, holding, (place) => workOn({ seat, holding, place })),
};
