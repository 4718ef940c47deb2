import { parseTime } from "../common/times.ts";
import { type ImportRecord, isOpen, LIMITS } from "../sdk/index.ts";
import type { Backlog, Note } from "./backlog.ts";
import { type Node, toNodes } from "./nodes.ts";
import { inOrder } from "./order.ts";
import { priorityOf, type StatusWords } from "./vocabulary.ts";

/** A record that the board will take, but for the name of its system. */
export interface Planned extends Omit<ImportRecord, "source" | "parent" | "dependsOn"> {
  id: string;
  parent?: string;
  dependsOn: string[];
  original: string;
}

export interface Plan extends Pick<Backlog, "format" | "list" | "stableIds" | "unboxed"> {
  /** Each comes after all that it names. */
  records: Planned[];
  notes: Note[];
}

const LABEL_CHARS = 200;
const CUT = "\n\n[Cut here. The task's original has the rest: `muster original ID`.]";

type Say = (kind: Note["kind"], detail: string) => void;

/** Text that the board can store, or undefined for none. */
function fitText(text: string, max: number, name: string, say: Say, mark = CUT): string | undefined {
  const trimmed = text.trim().replaceAll("\0", "\uFFFD");
  if (trimmed.length <= max) return trimmed.toWellFormed() || undefined;
  say("too_long", `${name} of ${trimmed.length} characters`);
  return (trimmed.slice(0, max - mark.length).replace(/[\uD800-\uDBFF]$/, "") + mark).toWellFormed();
}

function fitList<Item>(items: Item[], max: number, name: string, say: Say): Item[] {
  if (items.length > max) say("too_long", `${items.length} ${name}, of which ${max} are kept`);
  return items.slice(0, max);
}

function texts({ id, status, entry }: Node, say: Say): Pick<Planned, "title" | "outcome" | "criteria" | "summary"> {
  const whole = (entry.title.trim() || entry.description.trim().split("\n")[0] || id).replace(/\s+/g, " ");
  const title = fitText(whole, LIMITS.title, "a title", say, "…") as string;
  const summaryFits = status === "done" && entry.summary.length <= LIMITS.text;
  const sections = [...entry.sections, ["Why it was closed", summaryFits ? "" : entry.summary] as const]
    .filter(([, text]) => text.trim() !== "")
    .map(([heading, text]) => `## ${heading}\n\n${text.trim()}`);
  const opening = whole.length > LIMITS.title || entry.description.trim() === "" ? whole : "";
  const outcome = [opening, entry.description.trim(), ...sections].filter(Boolean).join("\n\n");
  return {
    title,
    outcome: outcome === title ? undefined : fitText(outcome, LIMITS.outcome, "text", say),
    criteria: fitText(entry.criteria, LIMITS.outcome, "acceptance criteria", say),
    summary: summaryFits ? fitText(entry.summary, LIMITS.text, "a summary", say) : undefined,
  };
}

function dependencies(node: Node, say: Say): string[] {
  const all = [...node.dependsOn];
  for (const { id, status } of isOpen(node.status) ? all : []) {
    if (status === "cancelled") say("cancelled_dependency", `depends on ${id}`);
  }
  // When some must go, those that are done hold nothing up.
  if (all.length > LIMITS.dependencies) all.sort((a, b) => Number(a.status === "done") - Number(b.status === "done"));
  return fitList(all, LIMITS.dependencies, "dependencies", say).map(({ id }) => id);
}

function toRecord(node: Node, notes: Note[]): Planned {
  const { id, status, entry } = node;
  const say: Say = (kind, detail) => void notes.push({ kind, at: id, detail });
  const read = <Value>(
    name: "priority" | "notBefore",
    parse: (text: string) => Value | undefined,
  ): Value | undefined => {
    const value = parse(entry[name]);
    if (value === undefined && entry[name] !== "") say("unknown_value", `${name} ${entry[name]}`);
    return value;
  };
  const labels = entry.labels.flatMap(
    (label) =>
      fitText(label.replace(/\s*[\p{Cc}\p{Zl}\p{Zp}][\s\p{Cc}]*/gu, " "), LABEL_CHARS, "a label", say, "…") ?? [],
  );
  return {
    ...{ id, status, ...texts(node, say), ...entry.contract },
    priority: read("priority", priorityOf),
    notBefore: read("notBefore", (text) => (text ? parseTime(text)?.toISOString() : undefined)),
    labels: fitList([...new Set(labels)], LIMITS.labels, "labels", say),
    parent: node.parent?.id,
    dependsOn: dependencies(node, say),
    original: entry.original.toWellFormed(),
  };
}

/** Repairs a backlog's edges and fits its records to the board. It never changes a status, and notes all it does. */
export function planImport(backlog: Backlog, statusWords: StatusWords = {}): Plan {
  const notes = [...backlog.notes];
  const records = inOrder(toNodes(backlog, statusWords, notes), notes).map((node) => toRecord(node, notes));
  const { format, list, stableIds, unboxed } = backlog;
  return { format, list, stableIds, unboxed, records, notes };
}
