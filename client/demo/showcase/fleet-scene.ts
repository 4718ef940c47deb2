import { cost } from "./acts.ts";
import type { Cast } from "./cast.ts";

const project = "support";
const TICKETS = ["Doppelt abgebucht", "Where is my parcel?", "Bitte stornieren"];

/** A second project, whose work is not code: rules, a lesson, a daily budget, a schedule and a fan-out. */
export async function stageFleet({ admin, delta }: Cast): Promise<Record<string, number>> {
  await admin.updatePolicy({ constraints: ["Never write to a customer."], dailyBudget: { usd: 500 } });
  await admin.putProject({
    name: project,
    constraints: ["Answer in the ticket's language."],
    dailyBudget: { usd: 0.5 },
  });
  await admin.updateAgent({ name: "script-delta", skills: ["de"] });
  await admin.setSchedule({
    ...{ name: "weekly-digest", cron: "0 9 * * MON", timeZone: "Europe/Berlin" },
    task: { title: "Write the support digest", project, dueInSeconds: 7_200 },
  });
  const dueAt = new Date(Date.now() + 6 * 3_600_000).toISOString();
  const { task } = await admin.propose({
    title: "Triage today's tickets",
    project,
    requires: ["de"],
    dueAt,
    input: { inbox: "shop" },
  });
  const { allocation } = await delta.claim({ taskId: task.id, project });
  const id = allocation?.id as number;
  await delta.step({ id, set: { tickets: TICKETS.length }, spent: cost(18_000) });
  await delta.spawn({ id, tasks: TICKETS.map((text) => ({ title: "Triage a ticket", input: { text } })) });
  const lesson = await delta.propose({ title: "Order numbers have six digits.", lesson: true, project });
  return { triage: task.id, lesson: lesson.task.id };
}
