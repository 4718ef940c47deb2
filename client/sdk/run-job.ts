import { LIMITS } from "../../worker/protocol/limits.ts";
import type { Input, Output } from "../../worker/protocol/table.ts";
import { isBoardFailure, isOutage, isRefusal } from "./errors.ts";
import type { Job } from "./job.ts";
import type { JobControls } from "./job-controls.ts";
import { toJson } from "./json.ts";
import { checkState, type KindHandler, parseField } from "./kinds.ts";
import { asRetryLater } from "./retry-later.ts";
import { type Sleep, sleep, within } from "./time.ts";

/**
 * Does one allocation's work. Returning submits it: text as the summary, and anything else as the output. Throwing
 * releases it. It is called again, with a fresh brief, when the board wants a re-read or `observe` has ended its run.
 */
export type WorkHandler = (job: Job) => unknown;
export type Handlers = WorkHandler | readonly KindHandler[];

export type Grant = NonNullable<Output<"submit">["next"]> & { unread: number };

export interface JobTerms {
  handlers: Handlers;
  leaseMs: number;
  graceMs: number;
  /** How long a task rests that meets a provider's outage now, unless the provider says. */
  restSeconds: number;
  /** Whether the agent held it before this loop began. */
  takenUp: boolean;
  signal: AbortSignal | undefined;
  sleep: Sleep;
  report: (error: unknown, job?: Job) => void;
  /** What the submit should claim next, if anything, and who takes what it gets. */
  next?: { terms: Input<"submit">["next"]; take: (granted: Grant) => void };
}

/** `restSeconds` is there when the task was put off for a provider's outage. */
export type JobEnding = { failed: boolean; restSeconds?: number };

/** After the grace period, how long a stop still waits for effects to be settled and for the handler to return. */
const WIND_DOWN_MS = 10_000;
const STOPPED = new Error("The agent was stopped.");
const STOPPED_RELEASE = { note: STOPPED.message, retryAfterSeconds: 0, outage: true };
const LONGEST_REST_SECONDS = 7 * 86_400;

function clip(text: string, mark = " […cut]"): string {
  return text.length > LIMITS.text ? text.slice(0, LIMITS.text - mark.length).toWellFormed() + mark : text;
}

function submission(returned: unknown): Omit<Input<"submit">, "id"> {
  if (returned === undefined || returned === null || returned === "") return {};
  if (typeof returned !== "string") return { output: toJson(returned, "output") };
  if (returned.length <= LIMITS.text) return { summary: returned };
  const fits = new TextEncoder().encode(JSON.stringify(returned)).length <= LIMITS.outputBytes;
  return fits
    ? { summary: clip(returned, " […cut: the task's output has it whole]"), output: returned }
    : { summary: clip(returned) };
}

async function call(handler: WorkHandler, job: Job): Promise<unknown> {
  job.failure = undefined;
  const returned = await handler(job);
  if (job.failure !== undefined) throw job.failure;
  return returned;
}

/** Runs the handler for the job's kind. A task that no retry could mend goes to an operator. */
async function callTyped(job: Job, controls: JobControls, handlers: readonly KindHandler[]): Promise<object> {
  const found = handlers.find(({ kind }) => job.brief.labels.includes(kind.label));
  if (!found) throw new Error("This agent has no handler for the task's kind.");
  try {
    controls.typed = { kind: found.kind, input: await parseField(found.kind, "input", job.brief.input) };
    await checkState(found.kind, job.state);
  } catch (misfit) {
    await job.escalate({ note: clip((misfit as Error).message) });
    return {};
  }
  const returned = await call(found.handler, job);
  if (job.signal.aborted || controls.interrupted || job.allocation.kind === "verification") return {};
  const output = toJson(returned, "output");
  await parseField(found.kind, "output", output);
  return { output };
}

async function runHandler(job: Job, controls: JobControls, { handlers, next, signal }: JobTerms): Promise<void> {
  while (!job.signal.aborted) {
    try {
      controls.interrupted = false;
      // A run that was cut off has not had its last step.
      controls.lastStep = undefined;
      if (job.brief.rereadRequired) await job.reread();
      const returned = await (typeof handlers === "function"
        ? call(handlers, job)
        : callTyped(job, controls, handlers));
      await controls.effectsSettled();
      if (job.signal.aborted || controls.interrupted) continue;
      if (job.allocation.kind === "verification") throw new Error("The handler returned without a verdict.");
      const input = typeof handlers === "function" ? submission(returned) : (returned as object);
      const reply = await job.submit({ ...input, next: signal?.aborted ? undefined : next?.terms });
      if (reply.next) next?.take({ ...reply.next, unread: reply.unread });
    } catch (error) {
      await controls.effectsSettled();
      if (!isRefusal(error, "reread_required") && !controls.interrupted) throw error;
    }
  }
}

/** How a task goes back after its handler has thrown. */
function releaseFor(error: unknown, terms: JobTerms): Omit<Input<"release">, "id"> {
  const later = asRetryLater(error);
  if (later) {
    const asked = Number.isFinite(later.afterSeconds) ? (later.afterSeconds as number) : terms.restSeconds;
    const retryAfterSeconds = Math.min(Math.max(0, asked), LONGEST_REST_SECONDS);
    return { note: clip(`The agent will try again later: ${later.message}`), retryAfterSeconds, outage: true };
  }
  const note = clip(`The agent failed: ${error instanceof Error ? error.message : String(error)}`);
  return isBoardFailure(error) ? { note, retryAfterSeconds: 0, outage: isOutage(error) } : { note };
}

async function workThrough(job: Job, controls: JobControls, terms: JobTerms): Promise<JobEnding> {
  try {
    // Its lease ran on while the agent was away, and may not last until the first heartbeat is due.
    if (terms.takenUp && !job.signal.aborted) await job.heartbeat();
    await runHandler(job, controls, terms);
    return { failed: false };
  } catch (error) {
    if (job.signal.aborted) return { failed: false };
    terms.report(error, job);
    const release = releaseFor(error, terms);
    const { lastStep } = controls;
    controls.lastStep = undefined;
    // Sent apart, so that its refusal does not leave the task held.
    if (lastStep) await job.step(lastStep).catch((refusal: unknown) => terms.report(refusal, job));
    await job.release(release).catch((refusal: unknown) => job.end(refusal));
    return { failed: true, restSeconds: asRetryLater(error) && release.retryAfterSeconds };
  }
}

/** Ends a job that has outlasted its grace period. Its effects are settled first, or the release would escalate it. */
async function cutShort(job: Job, controls: JobControls, running: Promise<unknown>, terms: JobTerms): Promise<void> {
  await within(controls.effectsSettled(), WIND_DOWN_MS, terms.sleep);
  if (job.signal.reason === STOPPED) await job.release(STOPPED_RELEASE).catch(() => undefined);
  await within(running, WIND_DOWN_MS, terms.sleep);
}

/** Sees one allocation through, and drains it when the loop is stopped. */
export async function runJob(job: Job, controls: JobControls, terms: JobTerms): Promise<JobEnding> {
  const { signal, graceMs } = terms;
  const over = new AbortController();
  const beating = job.keepAlive(terms.leaseMs);
  const graceOver = new Promise<undefined>((resolve) => {
    const cut = (): void => {
      resolve(undefined);
      // At once, or a handler that returns early would submit half of the work ahead of the release.
      controls.stopped = true;
      job.end(STOPPED);
    };
    // What was granted as the loop stopped is not begun.
    if (signal?.aborted) cut();
    const drain = (): void => {
      if (graceMs > 0) void sleep(graceMs, over.signal).then(cut);
      else cut();
    };
    signal?.addEventListener("abort", drain, { signal: over.signal });
  });
  try {
    const running = workThrough(job, controls, terms);
    const ending = await Promise.race([graceOver, running]);
    if (!ending) await cutShort(job, controls, running, terms);
    return ending ?? { failed: false };
  } finally {
    over.abort();
    job.end();
    controls.close();
    await job.spend().catch((error: unknown) => terms.report(error, job));
    await beating;
  }
}
