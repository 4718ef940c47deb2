import * as z from "zod";
import { agent, cursor } from "../../protocol/agents.ts";
import { allocation, intent, stepReply, why } from "../../protocol/allocations.ts";
import { attachment } from "../../protocol/attachments.ts";
import { attentionItem } from "../../protocol/attention.ts";
import { brief, related } from "../../protocol/brief.ts";
import { alarm, chainHealth, rate } from "../../protocol/chains.ts";
import { comment } from "../../protocol/comments.ts";
import { budget, check, checkResult, contract, left, spend, spent } from "../../protocol/contract.ts";
import { effect } from "../../protocol/effects.ts";
import { event, taskChanges } from "../../protocol/events.ts";
import { fact } from "../../protocol/facts.ts";
import { message } from "../../protocol/mail.ts";
import { policy, policyChange } from "../../protocol/policy.ts";
import { problem } from "../../protocol/problems.ts";
import { projectRecord } from "../../protocol/projects.ts";
import { night } from "../../protocol/review.ts";
import { schedule, taskTemplate } from "../../protocol/schedules.ts";
import { operations } from "../../protocol/table.ts";
import * as tasks from "../../protocol/tasks.ts";
import { meaningOf } from "./meanings.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const NAMED: Record<string, [z.ZodType, meaning: string]> = {
  Task: [tasks.task, "One piece of work: what was asked for, where it stands, and what it waits on."],
  TaskRecord: [tasks.taskRecord, "A task as the event log holds it."],
  TaskChanges: [taskChanges, "The fields of a task that an event replaced."],
  PlanEntry: [tasks.planEntry, "A task to file, which may name others of its plan by `ref`."],
  TaskTemplate: [taskTemplate, "The task that a schedule files."],
  Contract: [contract, "What a task asks for. Only an amendment changes it."],
  Check: [check, "One condition for being done."],
  CheckResult: [checkResult, "Where one check stands."],
  Budget: [budget, "The most that a task may use."],
  Spent: [spent, "What a task has used."],
  Left: [left, "What a task may still use."],
  Spend: [spend, "What a model cost."],
  Wait: [tasks.wait, "One thing that holds a task up, and who can act on it."],
  Escalation: [tasks.escalation, "Why a task waits for a decision."],
  Question: [tasks.question, "What an agent asks of a person."],
  TracedStep: [tasks.tracedStep, "A step, in short."],
  Failure: [tasks.failure, "An attempt that came to nothing."],
  Verification: [tasks.verification, "Work that was handed in, and its checks."],
  Result: [tasks.result, "How a task came to be done."],
  Source: [tasks.source, "A record in another tracker."],
  Similar: [tasks.similar, "A task that looks like another."],
  Allocation: [allocation, "One agent's lease on one task."],
  Why: [why, "Why a task went to an agent."],
  Intent: [intent, "How a supervised agent wants its run to end."],
  StepReply: [stepReply, "What a step came to, and what to do next."],
  Brief: [brief, "All that an agent needs to work on a task, or to judge it."],
  Related: [related, "Another task, as a brief shows it."],
  Comment: [comment, "One entry in a task's history."],
  Attachment: [attachment, "A transcript or a diff, kept for a while beside a task."],
  Effect: [effect, "A change outside the board that a worker asked to make."],
  Fact: [fact, "Something that an outside system reported."],
  Agent: [agent, "An identity on the board, with a token and a role."],
  Cursor: [cursor, "A saved place in the event log."],
  Policy: [policy, "The board's defaults and limits."],
  PolicyChange: [policyChange, "The policy fields to change."],
  Project: [projectRecord, "A named share of the board."],
  Schedule: [schedule, "Files a task at each occurrence of a cron line."],
  AttentionItem: [attentionItem, "Something that needs a decision."],
  Night: [night, "What a night's work came to."],
  Message: [message, "Mail from one agent to another, or to a role."],
  ChainHealth: [chainHealth, "Whether chains of messages die out."],
  Rate: [rate, "Messages sent for each turn."],
  Alarm: [alarm, "A warning about chains of messages."],
  Event: [event, "One entry in the log, which records every change."],
  Problem: [problem, "A refusal, as RFC 9457 has it."],
};

export const ref = (id: string): string => `#/components/schemas/${id}`;

/** Gives every field that has no description its meaning, in place. */
function explain(schema: JsonSchema | boolean | undefined, owners: string[]): void {
  if (typeof schema !== "object") return;
  const inner = [schema.items, schema.additionalProperties, schema.anyOf, schema.oneOf, schema.allOf].flat();
  for (const part of inner) explain(part, owners);
  for (const [name, field] of Object.entries(schema.properties ?? {}) as [string, JsonSchema][]) {
    const ownWords = field.description ?? field.anyOf?.[0]?.description;
    // The converter shares one object between fields of the same schema, which may mean different things.
    const copy = structuredClone({ ...field, description: ownWords ?? meaningOf(owners, name) });
    explain(copy, [...owners, name]);
    (schema.properties as Record<string, JsonSchema>)[name] = copy;
  }
}

/** The named schemas, and each operation's as `NAMEInput` and `NAMEReply`. Named ones are referred to, not repeated. */
export function convertSchemas(): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  const owners = new Map<string, string>();
  for (const [id, [schema]] of Object.entries(NAMED)) registry.add(schema, { id });
  for (const [name, { input, output }] of Object.entries(operations)) {
    for (const [id, schema] of [
      [`${name}Input`, input],
      [`${name}Reply`, output],
    ] as const) {
      registry.add(schema.clone(), { id });
      owners.set(id, name);
    }
  }
  // As input, an object that is not strict allows more fields, which replies may gain.
  const { schemas } = z.toJSONSchema(registry, { uri: ref, io: "input" });
  const explained = Object.entries(schemas).map(([id, { $id, $schema, ...converted }]) => {
    const schema = structuredClone({ ...converted, description: NAMED[id]?.[1] ?? converted.description });
    explain(schema, [owners.get(id) ?? id]);
    return [id, schema];
  });
  return Object.fromEntries(explained);
}
