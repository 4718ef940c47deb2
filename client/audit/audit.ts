import { event as eventSchema } from "../../worker/protocol/events.ts";
import type { Methods } from "../sdk/methods.ts";
import { eachPage } from "../sdk/pages.ts";
import { compare, type Follow } from "./compare.ts";
import type { Finding } from "./findings.ts";
import { Ledger } from "./ledger.ts";
import { enter } from "./promises.ts";
import { allocationRecords, onceKeyRecords, policyRecord, taskRecords } from "./records.ts";

const EVENTS_PER_PAGE = 500;

export interface AuditReport {
  /** The last event that was checked. */
  head: number;
  tasks: number;
  allocations: number;
  onceKeys: number;
  findings: Finding[];
}

function enterAny(ledger: Ledger, event: Parameters<typeof enter>[1]): Finding[] {
  try {
    return enter(ledger, event);
  } catch (error) {
    if (eventSchema.safeParse(event).success) throw error;
    ledger.seq = event.seq;
    return [{ promise: "rebuild", detail: `${event.type} is malformed.`, seq: event.seq, taskId: event.taskId }];
  }
}

async function auditFrom(client: Methods, prunedThrough: number): Promise<AuditReport> {
  const ledger = new Ledger();
  ledger.prunedThrough = prunedThrough;
  if (prunedThrough > 0) {
    for await (const { tasks } of eachPage(client.listTasks))
      for (const { id, prunedAt } of tasks) if (prunedAt) ledger.prunedTasks.add(id);
  }
  const findings: Finding[] = [];
  const follow: Follow = async (afterEach) => {
    // The head moves while this reads, so it stops at the one that it first saw.
    let goal: number | undefined;
    do {
      const { events, head } = await client.listEvents({ after: ledger.seq, limit: EVENTS_PER_PAGE, remaining: true });
      goal = events.length === 0 ? 0 : (goal ?? head);
      for (const event of events) {
        findings.push(...enterAny(ledger, event));
        afterEach?.();
      }
    } while (ledger.seq < goal);
  };

  await follow();
  for (const records of [policyRecord, taskRecords, allocationRecords, onceKeyRecords]) {
    for await (const finding of compare(records(client, ledger), follow)) findings.push(finding);
  }
  const { seq: head, tasks, allocations, onceKeys } = ledger;
  return { head, tasks: tasks.byId.size, allocations: allocations.size, onceKeys: onceKeys.size, findings };
}

/**
 * Rebuilds a board from its event log, checks the promises along the way, and compares the outcome with what
 * the board serves. It only reads, and the board may be written to meanwhile.
 *
 * @example const { findings } = await audit(createClient({ url, token }));
 */
export async function audit(client: Methods): Promise<AuditReport> {
  for (let storage = await client.getStorage(); ; ) {
    const { prunings } = storage;
    const report = await auditFrom(client, storage.prunedThrough);
    storage = await client.getStorage();
    // A prune under way takes records from under the comparison.
    if (storage.prunings === prunings) return report;
  }
}
