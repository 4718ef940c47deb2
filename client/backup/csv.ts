import { stringify } from "csv-stringify/sync";
import type { Output, Task } from "../../worker/protocol/index.ts";
import type { Methods } from "../sdk/methods.ts";
import { eachPage } from "../sdk/pages.ts";

type Columns<Row> = Record<string, (row: Row) => string | number | null | undefined>;

const TASKS: Columns<Task> = {
  id: (task) => task.id,
  title: (task) => task.title,
  status: (task) => task.status,
  priority: (task) => task.priority,
  labels: (task) => task.labels.join(", "),
  assignee: (task) => task.assignee,
  parent: (task) => task.parent,
  dependsOn: (task) => task.dependsOn.join(" "),
  duplicateOf: (task) => task.duplicateOf,
  waitingOn: (task) => task.waitingOn.map(({ gate }) => gate).join(" "),
  escalation: (task) => task.escalation?.reason,
  proposedBy: (task) => task.proposedBy,
  notBefore: (task) => task.notBefore,
  createdAt: (task) => task.createdAt,
  finishedAt: (task) => task.finishedAt,
  doneBy: (task) => task.result?.how,
  steps: (task) => task.spent.steps,
  attempts: (task) => task.spent.attempts,
  seconds: (task) => task.spent.seconds,
  tokens: (task) => task.spent.tokens,
  usd: (task) => task.spent.usd,
  sourceSystem: (task) => task.source?.system,
  sourceId: (task) => task.source?.id,
  summary: (task) => task.result?.summary,
  scope: (task) => JSON.stringify(task.contract.scope),
  checks: (task) => JSON.stringify(task.contract.checks),
  constraints: (task) => task.contract.constraints.join("\n"),
  outcome: (task) => task.contract.outcome,
};

const ALLOCATIONS: Columns<Output<"listAllocations">["allocations"][number]> = {
  id: (allocation) => allocation.id,
  taskId: (allocation) => allocation.taskId,
  title: (allocation) => allocation.task.title,
  agent: (allocation) => allocation.agent,
  kind: (allocation) => allocation.kind,
  contractVersion: (allocation) => allocation.contractVersion,
  startedAt: (allocation) => allocation.startedAt,
  expiresAt: (allocation) => allocation.expiresAt,
  endedAt: (allocation) => allocation.endedAt,
  endReason: (allocation) => allocation.endReason,
  why: (allocation) => allocation.why.summary,
};

// Spreadsheets skip blanks before a formula, and some take the full-width signs too.
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;
// One that splits at semicolons or tabs does not see our quotes, so a cell also starts after these, or a line break.
const INNER_FORMULA = /[;\t\r\n](?=(?:(?![\t\r\n])[\s\p{Cc}\p{Cf}"])*[=+\-@＝＋－＠])/gu;

function asText(text: string): string {
  return (FORMULA.test(text) ? "'" : "") + text.replace(INNER_FORMULA, "$&'");
}

function asCsv(records: unknown[][], bom = false): string {
  return stringify(records, { bom, quoted_string: true, record_delimiter: "windows", cast: { string: asText } });
}

function asRows<Row>(columns: Columns<Row>, rows: Row[]): string {
  return asCsv(rows.map((row) => Object.values(columns).map((cell) => cell(row))));
}

/** The board's lists as CSV. They are read page by page, with no freeze. */
export async function* exportCsv(board: Methods, what: "tasks" | "allocations"): AsyncGenerator<string> {
  // Without the byte order mark, Excel does not read UTF-8.
  yield asCsv([Object.keys(what === "tasks" ? TASKS : ALLOCATIONS)], true);
  if (what === "tasks") for await (const { tasks } of eachPage(board.listTasks)) yield asRows(TASKS, tasks);
  else for await (const { allocations } of eachPage(board.listAllocations)) yield asRows(ALLOCATIONS, allocations);
}
