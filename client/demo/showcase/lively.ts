import type { Client, WorkHandler } from "../../sdk/index.ts";
import { sleep } from "../../sdk/time.ts";
import { cost, goodSteps } from "./acts.ts";
import type { Cast } from "./cast.ts";
import { attachDiff, diffOf, linesOf, openAttachment, runOf } from "./records.ts";
import { choreSample } from "./samples.ts";

const CHORES = ["Add tests for", "Document", "Add metrics to", "Remove dead code from", "Tighten the types in"];
const MODULES = [
  "the cart",
  "invoices",
  "shipping rates",
  "the address book",
  "gift cards",
  "order history",
  "returns",
];
const QUEUE_LENGTH = 4;
const FAILS_EVERY = 7;

function worker(agent: Client, paceMs: number): WorkHandler {
  return async (job) => {
    const { taskId, allocationId } = job.brief;
    const sample = choreSample(taskId);
    const record = openAttachment({ agent, taskId, allocationId }, "transcript");
    const run = runOf(sample);
    for (const [index, step] of goodSteps(taskId, allocationId).entries()) {
      const said = run[index] ?? [];
      for (const entry of said) {
        await record(linesOf([entry]));
        await sleep((paceMs * (0.5 + Math.random())) / said.length, job.signal);
      }
      const { guidance } = job.brief;
      await job.step(step);
      if (job.brief.guidance !== guidance)
        await record(
          linesOf([{ type: "notice", text: `The brief was read again. It now says: ${job.brief.guidance}` }]),
        );
    }
    await record([], true);
    await job.submit({ summary: sample.summary });
  };
}

function verifier(agent: Client, paceMs: number): WorkHandler {
  return async (job) => {
    const { taskId, allocationId } = job.brief;
    const { task } = await agent.getTask({ id: taskId });
    // Work that an operator accepted keeps the diff that they saw, and lands.
    const accepted = task.verification?.accepted;
    if (!accepted) await attachDiff({ agent, taskId, allocationId }, diffOf(choreSample(taskId)));
    await sleep(paceMs / 2, job.signal);
    const result = !accepted && allocationId % FAILS_EVERY === 0 ? "fail" : "pass";
    const pending = job.brief.checks.filter(({ kind }) => kind === "review" || kind === "command");
    const results = pending.map(
      ({ id }) => ({ checkId: id, result, evidence: `Scripted ${result}: nothing ran.` }) as const,
    );
    await job.verdict({ results, spent: cost(4_000) });
  };
}

/** Keeps a few chores queued. Each round of them has its own key, so that none is the twin of an earlier one. */
async function feed(planner: Client, paceMs: number, signal: AbortSignal): Promise<void> {
  for (let chore = 0; !signal.aborted; ) {
    const { ready } = await planner.getDemand();
    const { policy } = await planner.getPolicy();
    const flowing = !policy.paused && policy.maxActive === null && policy.approval !== "all";
    if (flowing && ready < QUEUE_LENGTH) {
      const title = `${CHORES[chore % CHORES.length]} ${MODULES[chore % MODULES.length]}`;
      await planner.propose({
        title,
        priority: 3,
        labels: ["chore"],
        dedupKey: `chore-${chore++}`,
        budget: { steps: 12, usd: 1.5 },
      });
    }
    await sleep(paceMs / 2, signal);
  }
}

/** Works the board until the signal stops it. An agent that the operator revokes stops, and the rest go on. */
export async function keepLively(cast: Cast, paceMs: number, signal: AbortSignal): Promise<void> {
  const options = { signal, graceSeconds: 0, onError: () => undefined };
  await Promise.allSettled([
    ...[cast.atlas, cast.birch, cast.cedar, cast.delta].map((agent) => agent.work(worker(agent, paceMs), options)),
    cast.reviewer.work(verifier(cast.reviewer, paceMs), options),
    feed(cast.planner, paceMs, signal),
  ]);
}
