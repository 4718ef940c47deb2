// Fans a question out to 25 sources and reads 3 KB from each. Killed in the middle, it goes on where it was.
// With an operator's MUSTER_TOKEN and MUSTER_URL: node research.ts file, then node research.ts
import { setTimeout } from "node:timers/promises";
import { createClient, defineTask } from "muster-client";
import * as z from "zod";

const source = defineTask({
  name: "source",
  input: z.object({ page: z.int() }),
  output: z.object({ notes: z.string() }),
  checks: [], // The output's schema is the only check.
});
const research = defineTask({
  name: "research",
  input: z.object({ question: z.string() }),
  output: z.object({ read: z.int(), characters: z.int(), failed: z.array(z.int()) }),
  checks: [],
});

const reading = source.handle(async ({ input: { page } }) => {
  console.log(`Reading page ${page}`);
  await setTimeout(Number(process.env.PACE_MS ?? 200)); // A stand-in for a model.
  return { notes: `Notes on page ${page}. `.padEnd(3_000, "More. ") };
});

// It is called twice: first to file its children, and again when they have all closed.
const researching = research.handle(async (job) => {
  const results = await job.results(source);
  if (results.length === 0) return job.spawn(Array.from({ length: 25 }, (_, n) => source.task({ page: n + 1 })));
  const notes = results.flatMap((result) => (result.status === "done" ? result.output.notes : []));
  const failed = results.filter(({ status }) => status !== "done").map(({ input }) => input.page);
  return { read: notes.length, characters: notes.join("").length, failed };
});

const url = process.env.MUSTER_URL ?? "http://127.0.0.1:8787";
const operator = createClient({ url, token: process.env.MUSTER_TOKEN });

if (process.argv[2] === "file") {
  await operator.updatePolicy({ allowSelfAttested: true });
  await operator.createAgent({ name: "researcher", role: "worker", autoApprove: true });
  await operator.propose(research.task({ question: "Why are there two tides a day?" }));
} else {
  // A real agent is given its token, and never an operator's.
  const { token } = await operator.rotateToken({ name: "researcher" });
  await createClient({ url, token }).work([researching, reading], { exitWhenIdle: true });
}
