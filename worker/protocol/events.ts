import * as z from "zod";
import { agent } from "./agents.ts";
import { allocationKind, endReason, intent, why } from "./allocations.ts";
import { alarm } from "./chains.ts";
import { commentContent } from "./comments.ts";
import { id, json, jsonObject, seq, time } from "./common.ts";
import { checkResult, spent } from "./contract.ts";
import { messageKind } from "./mail.ts";
import { haltReason } from "./operations/halts.ts";
import { policyChange } from "./policy.ts";
import { projectRecord } from "./projects.ts";
import { lineComment } from "./review.ts";
import { schedule } from "./schedules.ts";
import { escalation, taskRecord } from "./tasks.ts";

/** The task's fields that an event replaced. State travels in `set`, and money in `spend.recorded`. */
export const taskChanges = taskRecord
  .omit({ id: true, state: true })
  .extend({ spent: spent.omit({ tokens: true, usd: true }) })
  .partial();
export type TaskChanges = z.infer<typeof taskChanges>;

function onTask<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.object({ ...shape, changes: taskChanges.optional() });
}

const reason = z.string().nullable();
const allocationId = id;

export const EVENT_DATA = {
  "agent.created": z.object({ agent }),
  "agent.updated": z.object({ agent }),
  "agent.rotated": z.object({ agent }),
  "session.ended": z.object({ sessionId: z.string(), name: z.string().describe("Its agent.") }),
  "notes.saved": z.object({ length: z.int() }),
  "policy.updated": z.object({ change: policyChange }),
  "project.updated": z.object({ project: projectRecord }),
  "spend.reported": z.object({ project: z.string().nullable(), tokens: z.number(), usd: z.number() }),
  "task.proposed": z.object({ task: taskRecord }),
  "task.approved": onTask({ reason }),
  "task.rejected": onTask({ reason }),
  "task.cancelled": onTask({ reason }),
  "task.amended": onTask({ reason }),
  "task.merged": onTask({ into: id, proposedBy: z.string(), reason, waived: z.array(z.string()).optional() }),
  "task.unmerged": onTask({ from: id, reason }),
  "task.submitted": onTask({ allocationId, checks: z.array(checkResult) }),
  "task.checked": onTask({ checks: z.array(checkResult) }),
  "task.queued": onTask({ reason }),
  "task.done": onTask({}),
  "task.escalated": onTask({ reason: escalation.shape.reason, detail: z.string() }),
  "task.resolved": onTask({ action: z.string() }),
  "task.sent_back": onTask({
    followUp: id.nullable().describe("The task that reworks it, or null for a held task, which is retried."),
    remark: reason,
    lines: z.array(lineComment),
  }),
  "task.revert_requested": onTask({ followUp: id, reason, builtOn: z.array(id) }),
  "task.updated": onTask({
    keptApartFrom: id.optional().describe("A twin that it cannot be merged into, so that both must run."),
  }),
  "comment.added": onTask(commentContent.shape),
  "allocation.granted": onTask({ allocationId, agent: z.string(), kind: allocationKind, why, expiresAt: time }),
  "allocation.reread": onTask({ allocationId }),
  "allocation.requested": onTask({ allocationId, intent }),
  "allocation.ended": onTask({ allocationId, agent: z.string(), reason: endReason, note: z.string().optional() }),
  "step.recorded": onTask({
    allocationId,
    step: z.int(),
    set: jsonObject.describe("The keys whose values changed; null deletes."),
    changed: z.array(z.string()),
    note: z.string().optional(),
    progress: z.boolean(),
  }),
  "spend.recorded": onTask({ allocationId, tokens: z.number(), usd: z.number(), chargedTo: z.array(id) }),
  "budget.warning": onTask({ detail: z.string() }),
  "effect.requested": onTask({
    allocationId,
    target: z.string(),
    onceKey: z.string().nullable(),
    allowed: z.boolean(),
  }),
  "effect.settled": onTask({ effectId: id, onceKey: z.string().nullable(), happened: z.boolean() }),
  "verdict.recorded": onTask({ allocationId, results: z.array(checkResult) }),
  "board.recovered": z.object({ dropTokens: z.boolean() }),
  "board.pruned": z.object({
    before: time.describe("What had closed before this was pruned."),
    through: seq.describe("The log is whole after this."),
  }),
  "effects.resumed": z.object({ restoredAt: time }),
  "message.sent": z.object({ messageId: id, chainId: id, to: z.string(), kind: messageKind, held: z.boolean() }),
  "message.read": z.object({ messageIds: z.array(id), turnOpenedBy: id.nullable() }),
  "chain.released": z.object({ chainId: id, messages: z.int() }),
  "chain.dropped": z.object({ chainId: id, messages: z.int() }),
  "alarm.raised": alarm.pick({ kind: true, level: true, title: true, chainIds: true }).extend({ alarmId: id }),
  "alarm.dismissed": z.object({ alarmId: id }),
  "runner.halted": z.object({ reason: haltReason.nullable().describe("Null when it works again.") }),
  "webhook.abandoned": z.object({ key: z.string(), attempts: z.int(), detail: z.string() }),
  "schedule.set": z.object({ schedule }),
  "schedule.removed": z.object({ name: z.string() }),
  "schedule.filed": onTask({ name: z.string() }),
  "schedule.skipped": z.object({ name: z.string(), detail: z.string() }),
  "fact.reported": z.object({ key: z.string(), value: json, version: z.number().nullable() }),
};

export type EventType = keyof typeof EVENT_DATA;
export type EventData<Type extends EventType> = z.infer<(typeof EVENT_DATA)[Type]>;

const envelope = z.object({ seq, at: time, actor: z.string(), taskId: id.optional() });

export type BoardEvent = {
  [Type in EventType]: z.infer<typeof envelope> & { type: Type; data: EventData<Type> };
}[EventType];

export const event = z.union(
  Object.entries(EVENT_DATA).map(([type, data]) => envelope.extend({ type: z.literal(type), data })),
) as unknown as z.ZodType<BoardEvent>;
