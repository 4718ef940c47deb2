import { canonical } from "../../worker/protocol/canonical.ts";
import type { Json } from "../../worker/protocol/common.ts";
import type { Check, Op } from "../../worker/protocol/contract.ts";
import type { TaskRecord } from "../../worker/protocol/tasks.ts";
import type { Breaches } from "./findings.ts";
import type { Ledger } from "./ledger.ts";

function holds(actual: Json | undefined, op: Op = "eq", wanted?: Json): boolean {
  if (actual === undefined || actual === null) return false;
  const among = (list: Json | undefined, item: Json | undefined): boolean =>
    Array.isArray(list) && list.map(canonical).includes(canonical(item));
  const comparable = typeof actual === typeof wanted && ["number", "string"].includes(typeof actual);
  const [a, b] = [actual, wanted] as [string, string];
  const results: Record<Op, boolean> = {
    exists: true,
    eq: canonical(a) === canonical(b),
    ne: canonical(a) !== canonical(b),
    gt: comparable && a > b,
    gte: comparable && a >= b,
    lt: comparable && a < b,
    lte: comparable && a <= b,
    in: among(wanted, actual),
    contains: typeof actual === "string" ? comparable && a.includes(b) : among(actual, wanted),
  };
  return results[op];
}

function stateValue(task: TaskRecord, key: string): Json | undefined {
  return Object.hasOwn(task.state, key) ? task.state[key] : undefined;
}

export function factKey(template: string, task: TaskRecord): string {
  return template.replace(/\{(?:task|state\.([^{}]+))\}/g, (_, name?: string) =>
    String(name === undefined ? task.id : stateValue(task, name)),
  );
}

function passedByBoard(task: TaskRecord, check: Check): boolean {
  return task.verification?.checks.some(({ id, result }) => id === check.id && result === "pass") ?? false;
}

/** Judges a check again from the log. Only for an http or output check, or a pruned fact, must the board's word be taken. */
function passes(ledger: Ledger, task: TaskRecord, check: Check): boolean {
  switch (check.kind) {
    case "state":
      return holds(stateValue(task, check.key), check.op, check.value);
    case "fact": {
      const fact = ledger.facts.get(factKey(check.key, task));
      if (fact === undefined && ledger.prunedThrough > 0) return passedByBoard(task, check);
      return holds(fact, check.op, check.value) && !holds(fact, "in", check.failOn);
    }
    case "http":
    case "output":
      return passedByBoard(task, check);
    default:
      return ledger.tasks.past(task).passed.includes(check.id);
  }
}

/** Checks a task that `actor` is taking from `before` to done. */
export function* checkDone(ledger: Ledger, actor: string, before: TaskRecord, task: TaskRecord): Breaches {
  const [child] = ledger.tasks.openAmong(ledger.tasks.children(task));
  if (child) yield ["done", `It was finished while its child ${child.id} was open.`];
  if (task.result?.how !== "checks") {
    if (ledger.agents.get(actor)?.role !== "operator") yield ["done", `${actor} overrode its checks.`];
    return;
  }
  if (before.status !== "verifying") yield ["done", `It went from ${before.status} to done.`];
  for (const check of task.contract.checks) {
    if (!passes(ledger, task, check)) yield ["done", `Its ${check.kind} check ${check.id} had not passed.`];
  }
}
