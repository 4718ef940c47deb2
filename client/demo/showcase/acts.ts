import type { Client, Input, Spend } from "../../sdk/index.ts";
import { attachDiff, diffOf, linesOf, openAttachment, runOf, TEST_OUTPUT } from "./records.ts";
import type { Sample } from "./samples.ts";

type Step = Omit<Input<"step">, "id">;

const USD_PER_TOKEN = 0.000009;
const STAGES = ["read the code", "wrote a failing test", "made the change", "ran the suite"];

export function cost(tokens: number): Spend {
  return { tokens, usd: Number((tokens * USD_PER_TOKEN).toFixed(6)) };
}

/** The steps of a task that goes well. They differ from task to task, and from one attempt to the next. */
export function goodSteps(taskId: number, allocationId: number): Step[] {
  return STAGES.map((stage, index) => ({
    set: { stage, testsPassing: 180 + allocationId * 4 + index },
    note: `Scripted: ${stage}.`,
    spent: cost(3_000 + ((taskId * 7_919 + index * 4_217) % 14_000)),
  }));
}

/** Claims a task by id, and returns the allocation's id. */
export async function hold(agent: Client, taskId: number): Promise<number> {
  const { allocation } = await agent.claim({ taskId, leaseSeconds: 3_600 });
  if (!allocation) throw new Error(`The showcase could not claim task ${taskId}.`);
  return allocation.id;
}

/** Claims a task and takes its first steps. */
export async function begin(worker: Client, taskId: number, steps = STAGES.length): Promise<number> {
  const id = await hold(worker, taskId);
  for (const step of goodSteps(taskId, id).slice(0, steps)) await worker.step({ id, ...step });
  return id;
}

interface Judgement {
  /** The evidence of a failure. */
  failure?: string;
  hold?: Input<"verdict">["hold"];
}

/** Works a task and judges it, with the transcript and the diff that a runner would attach. */
export async function finish(
  worker: Client,
  verifier: Client,
  taskId: number,
  sample: Sample,
  { failure, hold: held }: Judgement = {},
): Promise<void> {
  const work = { agent: worker, taskId, allocationId: await begin(worker, taskId) };
  await openAttachment(work, "transcript")(linesOf(runOf(sample).flat()), true);
  const { task } = await worker.submit({ id: work.allocationId, summary: sample.summary });
  const id = await hold(verifier, taskId);
  await attachDiff({ agent: verifier, taskId, allocationId: id }, diffOf(sample));
  const results = task.contract.checks.map(({ id: checkId, kind }) => {
    const evidence = kind === "command" ? TEST_OUTPUT : (failure ?? "Scripted: read the diff. It does what was asked.");
    return { checkId, result: kind === "review" && failure ? "fail" : "pass", evidence } as const;
  });
  await verifier.verdict({ id, results, hold: held });
}

/** Repeats one step until the board stops it. */
export async function spin(worker: Client, taskId: number, error: string): Promise<void> {
  const id = await begin(worker, taskId, 1);
  const step = { id, set: { error }, note: "Scripted: tried the same thing again.", spent: cost(5_200) };
  while ((await worker.step(step)).directive !== "stop") await worker.reread({ id });
}
