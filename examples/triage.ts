// Triages tickets by language, and refunds each order once, even if it is killed in the middle.
// With an operator's MUSTER_TOKEN and MUSTER_URL: node triage.ts file, then node triage.ts de, and node triage.ts en
import { appendFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { createClient, defineTask } from "muster-client";
import * as z from "zod";

const ticket = defineTask({
  name: "ticket",
  input: z.object({ order: z.int(), text: z.string() }),
  state: z.object({ wants: z.enum(["refund", "answer"]) }),
  output: z.object({ refunded: z.boolean(), by: z.string() }),
  title: ({ order }) => `Ticket for order ${order}`,
  checks: [], // The output's schema is the only check.
});

// Stand-ins for a model and a payment provider.
const classify = async (text: string) => (/refund|zurück/.test(text) ? "refund" : "answer");
const refund = (order: number, key: string) => appendFile("refunds.log", `${order} ${key}\n`);
const writeReply = () => setTimeout(Number(process.env.PACE_MS ?? 1_000));

const url = process.env.MUSTER_URL ?? "http://127.0.0.1:8787";
const operator = createClient({ url, token: process.env.MUSTER_TOKEN });
const language = process.argv[2] ?? "file";

if (language === "file") {
  await operator.updatePolicy({ allowSelfAttested: true });
  for (const skill of ["de", "en"])
    await operator.createAgent({ name: `desk-${skill}`, role: "worker", skills: [skill] });
  await operator.propose(ticket.task({ order: 1182, text: "Ich möchte mein Geld zurück." }, { requires: ["de"] }));
  await operator.propose(ticket.task({ order: 1183, text: "Where is my parcel?" }, { requires: ["en"] }));
  await operator.propose(ticket.task({ order: 1182, text: "Still no refund!" }, { requires: ["en"] }));
} else {
  // A real agent is given its token, and never an operator's.
  const { token } = await operator.rotateToken({ name: `desk-${language}` });
  const handler = ticket.handle(async (job) => {
    const { order, text } = job.input;
    if (!job.state.wants) await job.step({ set: { wants: await classify(text) } });
    const refunded = job.state.wants === "refund";
    if (refunded) await job.effect(`refund-${order}`, "payments:refunds", (key) => refund(order, key));
    console.log(`Replying about order ${order}`);
    await writeReply();
    return { refunded, by: job.allocation.agent };
  });
  await createClient({ url, token }).work([handler], { exitWhenIdle: true });
}
