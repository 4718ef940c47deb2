import { allocationKind, endReason } from "../protocol/allocations.ts";
import { type AttentionKind, attentionKind } from "../protocol/attention.ts";
import { OVERVIEW_BOUNDS } from "../protocol/limits.ts";
import { fromMicroUsd } from "../protocol/money.ts";
import { OPEN_STATUSES } from "../protocol/tasks.ts";

/** Counters by name, such as `task.done` or `allocation.ended:expired`. */
export type Totals = Record<string, number>;

export const ATTENTION_COUNTED = 100;

/** The first open tasks of one status. */
export interface StatusSample {
  status: string;
  tasks: number;
  ready: number;
  readySince: number | null;
}

export interface AttentionSample {
  kind: AttentionKind;
  since: number;
}

export interface Readings {
  now: number;
  paused: boolean;
  statuses: StatusSample[];
  attention: AttentionSample[];
  totals: Totals;
  /** Whether the totals have reached the end of the log. */
  current: boolean;
}

/** One value, or a label's name and each of its values. No user's text is ever a label, so none needs escaping. */
type Samples = number | [label: string, values: readonly string[], read: (value: string) => number];

function family(type: "gauge" | "counter", name: string, help: string, samples: Samples): string[] {
  const sample = `muster_${name}${type === "counter" ? "_total" : ""}`;
  const head = [`# TYPE muster_${name} ${type}`, `# HELP muster_${name} ${help}`];
  if (typeof samples === "number") return [...head, `${sample} ${samples}`];
  const [label, values, read] = samples;
  return [...head, ...values.map((value) => `${sample}{${label}="${value}"} ${read(value)}`)];
}

const OUTCOMES = ["done", "escalated", "cancelled", "rejected", "merged"];

/** The board's metrics in the OpenMetrics text format. */
export function metricsText({ now, paused, statuses, attention, totals, current }: Readings): string {
  const total = (name: string): number => totals[name] ?? 0;
  const having = (status: string): StatusSample | undefined => statuses.find((one) => one.status === status);
  const age = (since: number): number => Math.max(0, now - since) / 1000;
  const oldestItem = Math.min(now, ...attention.map(({ since }) => since));
  const { counted } = OVERVIEW_BOUNDS;
  return [
    family("gauge", "tasks", `Open tasks, counted up to ${counted} of each status.`, [
      "status",
      OPEN_STATUSES,
      (status) => having(status)?.tasks ?? 0,
    ]),
    family(
      "gauge",
      "ready_tasks",
      `Of the oldest ${counted} queued tasks, those that wait on no approval, dependency, child or time.`,
      having("queued")?.ready ?? 0,
    ),
    family(
      "gauge",
      "oldest_ready_task_age_seconds",
      "How long ago the oldest of those was filed, or reached its notBefore.",
      age(having("queued")?.readySince ?? now),
    ),
    family("gauge", "attention_items", `What waits for a decision. A count may stop at ${ATTENTION_COUNTED}.`, [
      "kind",
      attentionKind.options,
      (kind) => attention.filter((item) => item.kind === kind).length,
    ]),
    family("gauge", "oldest_attention_item_age_seconds", "The longest that one of those has waited.", age(oldestItem)),
    family("gauge", "paused", "1 while the board grants nothing.", Number(paused)),
    family("counter", "tasks_proposed", "Tasks filed.", total("task.proposed")),
    family("counter", "grants", "Allocations granted.", [
      "kind",
      allocationKind.options,
      (kind) => total(`allocation.granted:${kind}`),
    ]),
    family("counter", "allocations_ended", "Allocations that ended.", [
      "reason",
      endReason.options,
      (reason) => total(`allocation.ended:${reason}`),
    ]),
    family("counter", "task_outcomes", "Times that a task closed or escalated.", [
      "outcome",
      OUTCOMES,
      (outcome) => total(`task.${outcome}`),
    ]),
    family("counter", "spent_tokens", "Tokens that agents reported.", total("tokens")),
    family("counter", "spent_usd", "Dollars that agents reported.", fromMicroUsd(total("microUsd"))),
    family("gauge", "counters_current", "0 while the counters are still catching up with the log.", Number(current)),
    "# EOF\n",
  ]
    .flat()
    .join("\n");
}
