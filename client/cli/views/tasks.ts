import { describeCheck } from "../../../worker/protocol/check-text.ts";
import type { Json } from "../../../worker/protocol/common.ts";
import type { Contract } from "../../../worker/protocol/contract.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import type { Escalation, Similar, Task, TracedStep } from "../../../worker/protocol/tasks.ts";
import { type Detail, details } from "../../common/terminal/details.ts";
import { amounts, badge, pairs, relative, spaced } from "../../common/terminal/format.ts";
import { type Line, styled } from "../../common/terminal/print.ts";
import { safeLine } from "../../common/terminal/safe.ts";
import { table } from "../../common/terminal/table.ts";
import { describeResult } from "./checks.ts";
import { describeWait, showWaits } from "./waits.ts";

export function headline({ id, status, title, duplicateOf }: Task): Line {
  const twin = duplicateOf === null ? "" : ` of ${duplicateOf}`;
  return [styled("bold", `Task ${id}`), " is ", badge(status), `${twin}: ${safeLine(title)}`];
}

/** What a change made of a task. */
export function showStatus({ task }: { task: Task }): Line[] {
  return [headline(task), ...showWaits(task.waitingOn)];
}

function showBriefly(tasks: Pick<Task, "id" | "status" | "title">[]): Line[] {
  return table(
    ["ID", "STATUS", "TITLE"],
    tasks.map(({ id, status, title }) => [id, badge(status), title]),
  );
}

export function showDecided({ decided }: Output<"decide">): Line[] {
  return showBriefly(decided);
}

export function showSpawned({ task, children, deferred }: Output<"spawn">): Line[] {
  const next = deferred ? "Exit now: your runner then gives the task back." : `Task ${task.id} waits until they close.`;
  return [...showBriefly(children), next];
}

function describeSimilar({ id, status, score, strong, title }: Similar): string {
  return `task ${id} (${status}, ${score.toFixed(2)}${strong ? ", strong" : ""}) ${safeLine(title)}`;
}

export function showProposed({ task, similar }: Output<"propose">): Line[] {
  return [
    headline(task),
    ...details([
      ["waits on", task.waitingOn.map(describeWait)],
      ["similar", similar.map(describeSimilar)],
    ]),
  ];
}

/** Only strong look-alikes: the tasks of one plan are often alike. */
export function showPlanned({ tasks, similar }: Output<"plan">): Line[] {
  const alike = tasks.map(
    ({ id }, at): Detail => [`${id} is like`, similar[at]?.filter(({ strong }) => strong).map(describeSimilar)],
  );
  return [...showTasks(tasks), ...details(alike)];
}

export function showSimilar({ similar }: Output<"listSimilar">): Line[] {
  if (similar.length === 0) return ["No look-alikes."];
  const rows = similar.map(({ id, status, score, strong, title }) => [
    id,
    badge(status),
    score.toFixed(2),
    strong ? "yes" : "no",
    title,
  ]);
  return table(["ID", "STATUS", "SCORE", "STRONG", "TITLE"], rows);
}

export function showTasks(tasks: Task[]): Line[] {
  if (tasks.length === 0) return ["No tasks."];
  const rows = tasks.map(({ id, status, priority, waitingOn, title }) => [
    id,
    badge(status),
    priority,
    [...new Set(waitingOn.map(({ gate }) => gate))].join(",") || null,
    title,
  ]);
  return table(["ID", "STATUS", "PRI", "WAITS ON", "TITLE"], rows);
}

function bullets(items: string[]): string[] {
  return items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`);
}

function asJson(value: Json): string | null {
  return value === null ? null : JSON.stringify(value, null, 2);
}

function contractDetails({ outcome, input, constraints, checks, scope, watch }: Contract): Detail[] {
  return [
    ["outcome", outcome],
    ["input", asJson(input)],
    ["constraints", bullets(constraints)],
    ["checks", checks.map((check) => `${check.id} ${describeCheck(check)}`)],
    ["scope", scope.join(", ")],
    ["watch", watch.join(", ")],
  ];
}

function describeStep({ step, agent, progress, set, changed, note }: TracedStep): string {
  const written = Object.entries(set).map(([key, start]) => `${key}=${start}`);
  return safeLine(
    spaced(`${step}. ${agent}`, progress ? "progress" : "no-op", ...written, ...changed, note && `(${note})`),
  );
}

export function escalationDetails(escalation: Escalation | null): Detail[] {
  if (!escalation) return [];
  const { question, trace } = escalation;
  return [
    ["options", bullets(question?.options ?? [])],
    ["recommends", question?.recommendation],
    ["last steps", trace.steps.map(describeStep)],
    ["last calls", bullets(trace.calls ?? [])],
    ["failures", bullets(trace.failures.map(({ detail }) => detail))],
  ];
}

function spentOfBudget({ spent, contract }: Task): string {
  const budget: Record<string, number | undefined> = contract.budget;
  return Object.entries(spent)
    .filter(([measure, amount]) => amount > 0 || budget[measure] !== undefined)
    .map(([measure, amount]) => `${measure} ${amount}${budget[measure] === undefined ? "" : `/${budget[measure]}`}`)
    .join(", ");
}

export function showTask({ task, inheritedConstraints, unfit }: Output<"getTask">): Line[] {
  const { contract, verification, result, source } = task;
  const rows: Detail[] = [
    ["waits on", unfit ?? task.waitingOn.map(describeWait)],
    ...escalationDetails(task.escalation),
    ...contractDetails(contract),
    ["inherits", bullets(inheritedConstraints)],
    ["guidance", task.guidance],
    ["spent", spentOfBudget(task)],
    ["state", pairs(task.state, "\n")],
    ["handoff", task.handoff],
    ["summary", result?.summary ?? verification?.summary],
    ["output", asJson(task.output)],
    ["landed", result?.landed && `${result.landed.commit} on ${result.landed.branch}`],
    ["results", verification?.checks.map(describeResult)],
    ["priority", task.priority],
    ["labels", task.labels.join(", ")],
    ["requires", task.requires.join(", ")],
    ["due", task.dueAt && `${task.dueAt} (${relative(task.dueAt)})`],
    ["assignee", task.assignee],
    ["parent", task.parent],
    ["depends on", task.dependsOn.join(", ")],
    ["not before", task.notBefore],
    ["dedup key", task.dedupKey],
    ["source", source && `${source.system} ${source.id}`],
    ["etag", task.etag],
    ["contract", `version ${contract.version}${task.needsOperator ? ", needs an operator" : ""}`],
    [
      "proposed",
      spaced(
        `${relative(task.createdAt)} by ${task.proposedBy}`,
        task.approvedBy && `(approved by ${task.approvedBy})`,
      ),
    ],
    ["finished", task.finishedAt && spaced(relative(task.finishedAt), result && `(${result.how})`)],
  ];
  return [headline(task), "", ...details(rows)];
}

export function showContracts({ contracts }: Output<"listContracts">): Line[] {
  return contracts.flatMap((contract, at) => [
    ...(at > 0 ? [""] : []),
    [styled("bold", `Version ${contract.version}`), ` by ${contract.author}, ${relative(contract.at)}`],
    ...details([["reason", contract.reason], ...contractDetails(contract), ["budget", amounts(contract.budget)]]),
  ]);
}
