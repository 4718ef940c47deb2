import type { PlanEntry } from "../../sdk/index.ts";
import { begin, cost, finish, spin } from "./acts.ts";
import type { Cast } from "./cast.ts";
import { SAMPLES } from "./samples.ts";

const TESTED: PlanEntry["checks"] = [{ kind: "command", run: "npm test" }];

function part(ref: string, title: string, fields: Partial<PlanEntry> = {}): PlanEntry {
  return { ref, title, parent: "goal", labels: ["checkout"], budget: { steps: 12, usd: 1 }, ...fields };
}

const PLAN: PlanEntry[] = [
  {
    ref: "goal",
    title: "Ship the new checkout (scripted sample)",
    outcome: "Customers pay through the new checkout, and the old one is gone.",
    constraints: ["Do not touch the production database."],
    budget: { usd: 12 },
    priority: 1,
  },
  part("schema", "Add the payment intents table"),
  part("api", "Serve payment intents from the API", {
    dependsOn: ["schema"],
    scope: ["src/api/**"],
    checks: [...TESTED, { kind: "review" }],
  }),
  part("hooks", "Retry failed payment webhooks", {
    outcome: "A payment webhook that fails is retried five times with backoff, then parked.",
    dependsOn: ["api"],
  }),
  part("form", "Build the card form", { dependsOn: ["api"], scope: ["src/web/**"] }),
  part("tax", "Charge VAT on digital orders", { dependsOn: ["schema"] }),
  part("refund", "Refund the double charge on order 1182", { scope: ["payments:refunds"], priority: 0 }),
  part("remove", "Remove the old checkout", { dependsOn: ["hooks", "form", "tax"] }),
  { ref: "images", title: "Upgrade the image library", labels: ["upkeep"] },
  { ref: "mailer", title: "Move the mailer to the new queue", labels: ["upkeep"] },
  { ref: "spike", title: "Try the hosted search service" },
  { ref: "index", title: "Index the catalogue for search", dependsOn: ["spike"] },
  { ref: "export", title: "Speed up the nightly export", budget: { usd: 0.25 }, labels: ["performance"] },
  { ref: "flaky", title: "Fix the flaky cart test", labels: ["tests"], checks: TESTED },
  {
    ref: "rounding",
    title: "Show VAT on each unit price",
    outcome: "Each unit price includes VAT, and **no total changes**.",
    checks: TESTED,
  },
  { ref: "notes", title: "Draft the October release notes", labels: ["docs"] },
];

type Ids = (ref: string) => number;

async function stageWork({ admin, atlas, birch, cedar, reviewer, ci }: Cast, id: Ids): Promise<void> {
  await finish(atlas, reviewer, id("schema"), SAMPLES.schema);
  await finish(birch, reviewer, id("api"), SAMPLES.apiGuessed, {
    failure: "Scripted: a request with no currency gets a 500. It should get a 400.",
  });
  await admin.amend({
    id: id("api"),
    reason: "The first attempt guessed at the currency.",
    addConstraints: ["Refuse a request that names no currency."],
    budget: { steps: 16 },
  });
  await admin.comment({ id: id("api"), body: "Do **not** fall back to euros." });
  await finish(atlas, reviewer, id("api"), SAMPLES.api);
  await finish(cedar, reviewer, id("flaky"), SAMPLES.flaky);
  await finish(birch, reviewer, id("notes"), SAMPLES.notes);
  const detail =
    "The work passes its own version of the checks, and fails them as they were.\ntest/prices.test.js:6 changes a test";
  await finish(cedar, reviewer, id("rounding"), SAMPLES.rounding, { hold: { reason: "changed_checks", detail } });
  await ci.reportFact({ key: "ci/main", value: { status: "green", tests: 214 } });
}

async function stageTrouble({ admin, atlas, birch, cedar, delta }: Cast, id: Ids): Promise<void> {
  const question = {
    text: "Which country's VAT applies when the billing address and the card disagree?",
    options: ["The billing address", "The card's country", "Refuse the order"],
    recommendation: "The billing address, as the invoices already do.",
  };
  await cedar.escalate({ id: await begin(cedar, id("tax"), 2), question });
  await spin(birch, id("images"), "the package mirror answered 503");
  await spin(delta, id("mailer"), "the package mirror answered 503");
  await atlas.step({ id: await begin(atlas, id("export"), 1), set: { stage: "profiled" }, spent: cost(31_000) });
  const refund = await begin(delta, id("refund"), 1);
  await delta.requestEffect({ id: refund, target: "payments:refunds", onceKey: "refund-1182" });
  await delta.release({ id: refund, note: "Scripted: the provider timed out, so the refund may or may not be made." });
  await admin.cancel({ id: id("spike"), reason: "We keep our own search." });
}

async function stageProposals({ birch, cedar, delta }: Cast): Promise<void> {
  await birch.propose({
    title: "Retry payment webhooks that failed",
    outcome: "A payment webhook that fails is retried three times with backoff, then dropped.",
  });
  await cedar.propose({
    title: "Cache exchange rates for an hour",
    checks: [{ kind: "command", run: "npm test -- rates" }],
  });
  await delta.propose({ title: "Delete the unused coupon tables", needsOperator: true, scope: ["db:staging"] });
}

async function stageMail({ atlas, birch, cedar, planner }: Cast, id: Ids): Promise<void> {
  const talks = [
    [cedar, atlas, "atlas", "Are amounts in the intents table in cents?", "Yes: integer minor units, with a currency."],
    [birch, planner, "planner", "May I pin the image library to 4.2?", "Yes. Say so in your summary."],
    [atlas, birch, "birch", "Do you still need src/api?", "No, I have submitted."],
  ] as const;
  const read = async (agent: Cast["admin"]): Promise<void> => {
    const { messages } = await agent.inbox({});
    await agent.inbox({ handledThrough: messages.at(-1)?.id, limit: 0 });
  };
  await read(planner);
  for (const [asker, asked, name, ask, answer] of talks) {
    const { message } = await asker.sendMessage({ to: `script-${name}`, kind: "ask", body: ask, taskId: id("api") });
    await read(asked);
    await asked.sendMessage({ to: message.from, kind: "answer", body: answer, replyTo: message.id });
    await read(asker);
  }
  await birch.sendMessage({ to: "script-planner", kind: "finding", body: "The package mirror answers 503." });
  await read(planner);
}

/** A night's work: some of it done, and one of nearly everything that needs an operator. Returns ids by ref. */
export async function stageScene(cast: Cast): Promise<Record<string, number>> {
  const { refs } = await cast.admin.plan({ tasks: PLAN });
  const id: Ids = (ref) => refs[ref] as number;
  await stageWork(cast, id);
  await stageTrouble(cast, id);
  await stageProposals(cast);
  await stageMail(cast, id);
  return refs;
}
