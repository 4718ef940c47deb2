import type { PlanEntry, TaskInput } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask, TaskRow } from "../model.ts";
import { presentRecord } from "../present.ts";
import { policyIn } from "../projects/settings.ts";
import { refuse, refuseField } from "../refusal.ts";
import { unvettedCommands } from "../work/checks.ts";
import { constraintExcess } from "./constraints.ts";
import { expectNamed, expectNoCycle, expectRoom, inheritProject, type NamedRecords, newTask } from "./fields.ts";
import { enqueue, expectStatus, moveTo } from "./lifecycle.ts";

export interface Proposal {
  entries: PlanEntry[];
  /** The prefix of an entry's fields in a refusal. */
  at: (index: number) => string;
}

export interface ProposalFacts extends NamedRecords {
  openProposals: number;
}

export function needsOperatorToAdmit(
  task: Pick<TaskRow, "needsOperator" | "unvettedCommand">,
  approval: Draft["policy"]["approval"],
): boolean {
  return task.needsOperator || task.unvettedCommand || approval === "all";
}

function admittedAtOnce({ actor, policy }: Draft, task: TaskRow): boolean {
  if (task.lesson) return false;
  if (actor.role === "operator") return true;
  if (needsOperatorToAdmit(task, policy.approval)) return false;
  return policy.approval === "none" || actor.role !== "worker" || actor.autoApprove;
}

export function planRefs({ entries, at }: Proposal, firstId: number): Map<string, number> {
  const refs = new Map<string, number>();
  for (const [index, { ref }] of entries.entries()) {
    if (ref === undefined) continue;
    if (refs.has(ref)) refuseField("invalid", `${at(index)}ref`, `${ref} is used twice.`);
    refs.set(ref, firstId + index);
  }
  return refs;
}

function withIds(
  { ref: _ref, parent, dependsOn, ...fields }: PlanEntry,
  refs: Map<string, number>,
  at: string,
): TaskInput {
  const resolve = (target: string | number, field: string): number =>
    typeof target === "number"
      ? target
      : (refs.get(target) ?? refuseField("invalid", at + field, `no task of this plan has the ref ${target}.`));
  return {
    ...fields,
    parent: parent === undefined || parent === null ? null : resolve(parent, "parent"),
    dependsOn: dependsOn?.map((target) => resolve(target, "dependsOn")),
  };
}

/** Ties a worker's proposal to the task that it holds, so that it cannot leave its limits behind. */
function bindToHeld(draft: Draft, task: TaskRow): void {
  if (draft.actor.role !== "worker") return;
  const held = draft
    .liveAllocations()
    .filter(({ agent }) => agent === draft.actor.name)
    .map(({ taskId }) => taskId);
  if (task.parent === null) task.origin = held.at(-1) ?? null;
  else if (!held.includes(task.parent))
    refuseField("forbidden", "parent", "a worker may name only the task that it holds.");
}

/** Creates the proposed tasks, numbered from `firstId`, and queues those that need no approval. */
export function proposeTasks(draft: Draft, proposal: Proposal, known: ProposalFacts, firstId: number): LoadedTask[] {
  const { actor, policy } = draft;
  const refs = planRefs(proposal, firstId);
  const inputs = proposal.entries.map((entry, index) => withIds(entry, refs, proposal.at(index)));
  const tasks = inputs.map((input, index) => draft.create(newTask(draft, firstId + index, input, proposal.at(index))));
  expectNoCycle(draft, known.edges, (id) => proposal.entries[id - firstId]?.ref ?? id);

  for (const [index, task] of tasks.entries()) {
    const at = proposal.at(index);
    expectNamed(draft, inputs[index] as TaskInput, known, at);
    bindToHeld(draft, task);
    inheritProject(draft, task, inputs[index] as TaskInput, at);
    const siblings =
      tasks.filter(({ parent }) => parent === task.parent).length + (known.childCounts.get(task.parent ?? 0) ?? 0);
    expectRoom(draft, task, siblings, at);
    const excess = constraintExcess(draft, task);
    if (excess) refuseField("over_limit", `${at}constraints`, excess);
    task.unvettedCommand =
      actor.role !== "operator" && unvettedCommands(task.checks, policyIn(draft, task.project)).length > 0;
    task.admitted = admittedAtOnce(draft, task);
    if (task.admitted) task.status = "queued";
    draft.log("task.proposed", task, { task: presentRecord(task) });
  }

  // The children of one parent are one decision.
  const waiting = new Set(tasks.flatMap((task) => (task.admitted ? [] : (task.parent ?? task)))).size;
  if (waiting > 0 && known.openProposals + waiting > policy.maxOpenProposals) {
    refuse("over_limit", `maxOpenProposals allows you ${policy.maxOpenProposals} proposals that await approval.`);
  }
  return tasks;
}

export function approve(draft: Draft, task: LoadedTask, reason: string | null): void {
  const { actor, policy } = draft;
  expectStatus(task, ["proposed"], "approve it");
  if (actor.role !== "operator" && needsOperatorToAdmit(task, policy.approval)) {
    refuse("forbidden", `Only an operator can admit task ${task.id}.`);
  }
  task.admitted = true;
  task.approvedBy = actor.name;
  task.operatorOwned ||= actor.role === "operator";
  moveTo(draft, task, "queued");
  draft.log("task.approved", task, { reason });
  enqueue(draft, task, "It was approved.");
}
