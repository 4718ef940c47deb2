import type { Ending, Harness } from "../harnesses/harness.ts";
import type { HarnessRun } from "../harnesses/run.ts";
import { agentPath, warnOfStrayFile } from "./agent-command.ts";
import { RunTranscript } from "./attachments/transcript.ts";
import { confinementOf } from "./confinement.ts";
import type { HeldJob } from "./held-job.ts";
import { say } from "./log.ts";
import { childEnvironment, located, type RunOptions } from "./shell.ts";
import type { Slot } from "./slot.ts";
import type { Booking } from "./watch/booking.ts";
import { type Brake, WatchedRun } from "./watch/watched-run.ts";
import type { SavedConversation } from "./work/conversation.ts";

export interface AgentOptions extends RunOptions {
  held?: HeldJob;
  /** Takes the run's spend. Afterwards, its `takeRest()` has what is not booked yet. */
  booking: Booking;
  /** The prompt again, with a notice of why: after a compaction, or with a warning of a loop. */
  rebrief?: (notice: string) => string;
  conversation?: SavedConversation;
  onRun?: (run: HarnessRun) => void;
}

export interface Run {
  /** The agent's last message. */
  text: string;
  /** Says how it failed, if it did for a cause that is no fault of the task. */
  failure: string | undefined;
  ending: Ending;
  /** Why the runner interrupted it, if it did. */
  brake: Brake | undefined;
}

type Outcome = Pick<Run, "ending" | "brake">;

function agentEnvironment(slot: Slot, variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...childEnvironment(slot, slot.name),
    PATH: agentPath(slot),
    MUSTER_RUN: "1",
    MUSTER_URL: slot.url,
    MUSTER_TOKEN: slot.token,
    // For the MCP server that `muster setup` configures.
    MUSTER_RUN_AUTHORIZATION: `Bearer ${slot.token}`,
    MUSTER_AGENT: slot.name,
    ...variables,
  };
}

async function runHarness(
  slot: Slot,
  harness: Harness,
  prompt: string,
  where: AgentOptions,
  env: NodeJS.ProcessEnv,
): Promise<Outcome> {
  const { runner, status } = slot;
  const { held, booking, conversation, rebrief = (notice) => `${notice}\n\n${prompt}` } = where;
  const resume = conversation?.of(harness.name);
  Object.assign(status, { harness: harness.name, lastCall: undefined });
  runner.runs += 1;
  const watched = new WatchedRun(slot, harness, {
    ...located(slot, where),
    confine: confinementOf(slot, harness),
    ...{ prompt, env, resume, held, booking, rebrief },
    onEvent(event) {
      held?.transcript?.take(event);
      if (event.type === "started" && event.conversation && harness.speaksProtocol)
        conversation?.save(harness.name, event.conversation);
    },
  });
  where.onRun?.(watched.run);
  const outcome = await watched
    .outcome()
    .finally(() => Object.assign(status, { harness: undefined, lastCall: undefined }));
  if (resume && !watched.started && outcome.ending.kind === "failed" && !where.signal.aborted) {
    // The harness no longer has that conversation.
    conversation?.forget();
    return runHarness(slot, harness, prompt, where, env);
  }
  const hasDollarCap = runner.limits.maxUsd !== undefined || held?.job.brief.left.usd !== undefined;
  if (outcome.ending.kind === "finished" && hasDollarCap && !watched.priced)
    runner.warnOnce("The command printed no cost in dollars, so --max-usd and budgets in dollars cannot count it.");
  return outcome;
}

/** Starts with the first harness that is not at a usage limit, and goes on with the next when one reaches its own. */
async function runFirstFree(slot: Slot, prompt: string, where: AgentOptions, env: NodeJS.ProcessEnv): Promise<Outcome> {
  const { harnesses, outage, runner } = slot;
  const tried = new Set<Harness>();
  for (let harness = (harnesses.free() ?? harnesses.likeliest()) as Harness; ; ) {
    const outcome = await runHarness(slot, harness, prompt, where, env);
    const { ending, brake } = outcome;
    if (ending.kind !== "limited") harnesses.noteAnswer(harness);
    if (ending.kind !== "limited" || brake) return outcome;
    harnesses.noteLimit(harness, ending.resetsAt);
    tried.add(harness);
    const next = harnesses.free();
    if (!next) outage.noteLimit(harnesses.resetsAt);
    if (!next || tried.has(next) || where.signal.aborted || runner.closing.aborted) return outcome;
    say(slot.name, `going on with ${next.name}. ${ending.detail}`);
    where.held?.transcript?.add({ type: "notice", text: `Going on with ${next.name}. ${ending.detail}` });
    harness = next;
  }
}

/** A run on a task leaves a transcript there, however it ends. */
async function runRecorded(slot: Slot, prompt: string, where: AgentOptions, env: NodeJS.ProcessEnv): Promise<Outcome> {
  const { held } = where;
  if (!held) return runFirstFree(slot, prompt, where, env);
  const transcript = new RunTranscript(slot, held);
  transcript.add({ type: "prompt", text: prompt });
  held.transcript = transcript;
  let how = "The runner failed.";
  try {
    const { ending, brake } = await runFirstFree(slot, prompt, where, env);
    how = brake?.reason ?? (ending.kind === "finished" ? "Finished." : ending.detail);
    return { ending, brake };
  } finally {
    held.transcript = undefined;
    await transcript.close(how);
  }
}

function failureOf({ ending, brake }: Outcome): string | undefined {
  if (brake) return brake.kind === "silence" || brake.kind === "cap" ? brake.reason : undefined;
  return ending.kind === "failed" || ending.kind === "limited" ? ending.detail : undefined;
}

/** Runs the role's agent once. The prompt goes to its standard input, and never into an argument or a variable. */
export async function runAgent(
  slot: Slot,
  prompt: string,
  where: AgentOptions,
  variables: NodeJS.ProcessEnv = {},
): Promise<Run> {
  const outcome = await runRecorded(slot, prompt, where, agentEnvironment(slot, variables));
  const failure = failureOf(outcome);
  if (!failure) slot.outage.recover(slot.name);
  else if (!where.signal.aborted) warnOfStrayFile(slot, where.cwd);
  return { ...outcome, text: outcome.ending.text, failure };
}
