import { BOARD } from "../../protocol/agents.ts";
import type { Policy } from "../../protocol/policy.ts";
import { type AllocationGate, isOpen, type Status, type TaskRecord, type Wait } from "../../protocol/tasks.ts";
import { type Stop, stopWaits } from "../projects/stops.ts";
import { needsOperatorToAdmit } from "./admission.ts";
import { onlyOperatorRetries } from "./resolution.ts";

/** The gates that a query judges. The others need only the clock or the policy. */
export type TaskGate = Exclude<AllocationGate, "time" | "paused" | "capacity">;

/** A row of each gate's query. A new gate does not compile until it has one, a query and a description. */
export interface GateRows {
  approval: { id: number; needsOperator: number; unvettedCommand: number };
  dependency: { id: number; status: Status };
  children: { id: number };
  effect: { id: number; taskId: number };
  assignee: { status: string };
  scope: { id: number; reserved: number };
  lookalike: { id: number; escalated: number };
  budget: { id: number };
}

/** What the store's gate queries found in a task's way. They are the ones that a claim runs. */
export type Blockers = { [Gate in TaskGate]?: GateRows[Gate][] } & {
  activeTasks?: number | null;
  rounds?: { retries: number; answers: number };
};

export type GatePolicy = Pick<Policy, "approval" | "paused" | "maxActive"> & { stops?: Stop[] };

type Subject = Pick<TaskRecord, "id" | "status" | "project" | "notBefore" | "assignee" | "escalation" | "verification">;

type Describe<Gate extends TaskGate> = (row: GateRows[Gate], task: Subject, policy: GatePolicy) => Omit<Wait, "gate">;

function on(taskId: number, detail: string, who = "worker"): Omit<Wait, "gate"> {
  return { detail, who, taskId };
}

const DESCRIPTIONS: { [Gate in TaskGate]: Describe<Gate> } = {
  approval: ({ id, needsOperator, unvettedCommand }, task, { approval }) =>
    on(
      id,
      `${id === task.id ? "It" : `Its ancestor ${id}`} awaits approval.`,
      needsOperatorToAdmit({ needsOperator: !!needsOperator, unvettedCommand: !!unvettedCommand }, approval)
        ? "operator"
        : "coordinator",
    ),
  dependency: ({ id, status }) =>
    isOpen(status)
      ? on(id, `It depends on task ${id}, which is ${status}.`)
      : on(id, `It depends on task ${id}, which was ${status}: amend dependsOn, or cancel it.`, "operator"),
  children: ({ id }) => on(id, `Its child ${id} is open.`),
  effect: ({ id, taskId }) =>
    on(taskId, `It needs the once-only key of effect ${id}, which task ${taskId} has not settled.`, "operator"),
  scope: ({ id, reserved }) =>
    on(
      id,
      `Its scope overlaps that of task ${id}${reserved ? ", which is ahead of it and waits for that scope" : ""}.`,
    ),
  lookalike: ({ id, escalated }) =>
    escalated
      ? on(id, `Its look-alike ${id} is escalated, and it waits for that decision.`, "coordinator")
      : on(id, `Its twin or look-alike ${id} is under way.`),
  budget: ({ id }) => on(id, `Task ${id}, which pays for it, has no money left.`, "operator"),
  assignee: ({ status }, { assignee }) => ({
    detail: `Its assignee ${assignee} is ${status === "active" ? "no longer a worker" : status}.`,
    who: "operator",
  }),
};

function waitsAt<Gate extends TaskGate>(gate: Gate, task: Subject, blockers: Blockers, policy: GatePolicy): Wait[] {
  const rows = (blockers[gate] ?? []) as GateRows[Gate][];
  return rows.map((row) => ({ gate, ...DESCRIPTIONS[gate](row, task, policy) }));
}

export function boardWaits(policy: GatePolicy, activeTasks: number | null | undefined): Wait[] {
  const waits: Wait[] = [];
  if (policy.paused) waits.push({ gate: "paused", detail: "The board is paused.", who: "operator" });
  if (policy.maxActive !== null && (activeTasks ?? 0) >= policy.maxActive) {
    waits.push({ gate: "capacity", detail: `maxActive allows ${policy.maxActive} active tasks.`, who: "worker" });
  }
  return waits;
}

function verificationWait(task: Subject): Wait {
  const detail = task.verification?.waitingFor;
  if (detail) return { gate: "verification", detail, who: "operator" };
  const pending = task.verification?.checks.filter(({ result }) => result === "pending") ?? [];
  const kinds = pending.map(({ kind }) => kind);
  const who =
    kinds.includes("review") || kinds.includes("command") ? "verifier" : kinds.includes("fact") ? "reporter" : BOARD;
  return {
    gate: "verification",
    detail: `Pending checks: ${pending.map(({ id, kind }) => `${id} (${kind})`).join(", ")}.`,
    who,
  };
}

/** Why a task cannot be allocated now, and who can act. Empty for one that is ready, held or final. */
export function waitingOn(task: Subject, blockers: Blockers, policy: GatePolicy, now: number): Wait[] {
  const stopped = stopWaits(policy.stops ?? [], task.project, now);
  if (task.status === "verifying") return [verificationWait(task), ...stopped];
  if (task.escalation) {
    const outOfRounds = blockers.rounds && onlyOperatorRetries(blockers.rounds);
    const who = outOfRounds || task.escalation.reason === "changed_checks" ? "operator" : "coordinator";
    return [{ gate: "escalation", detail: `${task.escalation.reason}: ${task.escalation.detail}`, who }];
  }
  if (task.status !== "queued" && task.status !== "proposed") return [];
  const waits = (Object.keys(DESCRIPTIONS) as TaskGate[]).flatMap((gate) => waitsAt(gate, task, blockers, policy));
  if (task.notBefore && Date.parse(task.notBefore) > now)
    waits.push({ gate: "time", detail: `Not before ${task.notBefore}.`, who: BOARD });
  return [...waits, ...stopped, ...boardWaits(policy, blockers.activeTasks)];
}
