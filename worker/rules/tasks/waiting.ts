import { BOARD } from "../../protocol/agents.ts";
import type { Policy } from "../../protocol/policy.ts";
import { isOpen, type Status, type TaskRecord, type Wait } from "../../protocol/tasks.ts";
import { needsOperatorToAdmit } from "./admission.ts";
import { onlyOperatorRetries } from "./resolution.ts";

/** What the store's gate queries found in a task's way. They are the ones that a claim runs. */
export interface Blockers {
  approval?: { id: number; needsOperator: number; unvettedCommand: number }[];
  dependency?: { id: number; status: Status }[];
  children?: { id: number }[];
  assignee?: { status: string }[];
  scope?: { id: number }[];
  lookalike?: { id: number }[];
  budget?: { id: number }[];
  activeTasks?: number | null;
  rounds?: { retries: number; answers: number };
}

export type GatePolicy = Pick<Policy, "approval" | "paused" | "maxActive">;

type Subject = Pick<TaskRecord, "id" | "status" | "notBefore" | "assignee" | "escalation" | "verification">;

function byOtherTasks(task: Subject, blockers: Blockers, policy: GatePolicy): Wait[] {
  const { approval = [], dependency = [], children = [], scope = [], lookalike = [], budget = [] } = blockers;
  const on = (gate: Wait["gate"], taskId: number, detail: string, who = "worker"): Wait => ({
    gate,
    detail,
    who,
    taskId,
  });
  return [
    ...approval.map(({ id, needsOperator, unvettedCommand }) => {
      const strict = needsOperatorToAdmit(
        { needsOperator: !!needsOperator, unvettedCommand: !!unvettedCommand },
        policy.approval,
      );
      return on(
        "approval",
        id,
        `${id === task.id ? "It" : `Its ancestor ${id}`} awaits approval.`,
        strict ? "operator" : "coordinator",
      );
    }),
    ...dependency.map(({ id, status }) =>
      isOpen(status)
        ? on("dependency", id, `It depends on task ${id}, which is ${status}.`)
        : on(
            "dependency",
            id,
            `It depends on task ${id}, which was ${status}: amend dependsOn, or cancel it.`,
            "operator",
          ),
    ),
    ...children.map(({ id }) => on("children", id, `Its child ${id} is open.`)),
    ...scope.map(({ id }) => on("scope", id, `Its scope overlaps that of task ${id}.`)),
    ...lookalike.map(({ id }) => on("lookalike", id, `Its twin or look-alike ${id} is under way.`)),
    ...budget.map(({ id }) => on("budget", id, `Task ${id}, which pays for it, has no money left.`, "operator")),
  ];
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
  if (task.status === "verifying") return [verificationWait(task)];
  if (task.escalation) {
    const who = blockers.rounds && onlyOperatorRetries(blockers.rounds) ? "operator" : "coordinator";
    return [{ gate: "escalation", detail: `${task.escalation.reason}: ${task.escalation.detail}`, who }];
  }
  if (task.status !== "queued" && task.status !== "proposed") return [];
  const waits = byOtherTasks(task, blockers, policy);
  if (task.notBefore && Date.parse(task.notBefore) > now)
    waits.push({ gate: "time", detail: `Not before ${task.notBefore}.`, who: BOARD });
  for (const { status } of blockers.assignee ?? []) {
    waits.push({
      gate: "assignee",
      detail: `Its assignee ${task.assignee} is ${status === "active" ? "no longer a worker" : status}.`,
      who: "operator",
    });
  }
  return [...waits, ...boardWaits(policy, blockers.activeTasks)];
}
