import type { Brief, Related } from "../../protocol/brief.ts";
import { commentText } from "../../protocol/comment-text.ts";
import type { Check } from "../../protocol/contract.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { quote } from "../../protocol/quote.ts";
import { clip } from "../values.ts";
import { readsBody } from "./checks.ts";
import { describeComparison } from "./compare.ts";
import { effectLines, onceLines } from "./effect-text.ts";

type Fields = Omit<Brief, "text">;

interface Section {
  heading: string;
  /** Whatever in it the board did not write is quoted. */
  body: string;
  /** Never cut. */
  whole?: boolean;
  /** Makes a body of at most this length, where cutting off the end would lose the wrong part. */
  fit?: (chars: number) => string;
}

const CUT = " […cut]";
const SMALLEST_CUT_SECTION = 40;
/** Decisions take this much of the brief's room at most. Past it they lengthen the brief, so the task stays in view. */
const DECISIONS_COUNTED = 1_700;
/** What is left for the outcome, the checks and the rest when house rules take the constraints past a task's own limit. */
const LEAST_ROOM = 2_500;
const PRECEDENCE = "Where two disagree, an operator's holds over a coordinator's, and otherwise the later one.";

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function quoted(text: string | null | undefined): string {
  return text ? quote(text) : "";
}

function paragraphs(parts: string[]): string {
  return parts.join("\n\n");
}

function describeCheck(check: Check): string {
  switch (check.kind) {
    case "review":
      return `a verifier reviews it${check.criteria ? ` against: ${check.criteria}` : ""}`;
    case "command":
      return `this command exits 0: ${check.run}`;
    case "output":
      return `submit gives an \`output\` that fits this JSON Schema: ${JSON.stringify(check.schema)}`;
    case "http":
      return `GET ${check.url} answers ${check.status ?? "2xx"}${readsBody(check) ? ` with ${check.path ?? "body"} ${describeComparison(check)}` : ""}`;
    default:
      return `${check.kind} ${check.key} ${describeComparison(check)}`;
  }
}

function describeParent(parent: Fields["parent"]): string {
  if (!parent) return "";
  const { id, title, outcome, input } = parent;
  return `Task ${id}:\n${quote(JSON.stringify({ title, outcome: outcome === title ? undefined : outcome, input: input ?? undefined }))}`;
}

function describeRelated(tasks: Related[]): string {
  const line = ({ id, title, status, summary, reason, output, omitted }: Related): string =>
    [
      `Task ${id} (${status}) ${quote(title, "inline")}${summary ? `: ${quote(summary, "inline")}` : ""}`,
      reason && `Reason: ${quote(reason, "inline")}`,
      output !== undefined && output !== null && `Output: ${quote(JSON.stringify(output), "line")}`,
      omitted && `The rest is at GET ${omitted}.`,
    ]
      .filter(Boolean)
      .join(" ");
  return bullets(tasks.map(line));
}

function describeGuarded({ protect, mayChange }: Fields): string {
  const line = (globs: string[], meaning: string): string[] =>
    globs.length > 0 ? [`${meaning}: ${globs.map((glob) => quote(glob, "inline")).join(", ")}`] : [];
  return bullets([
    ...line(protect, "Work that changes these waits for an operator to accept it"),
    ...line(mayChange, "You may change these, even where they are checks or protected"),
  ]);
}

function describeLimits(brief: Fields): string {
  return bullets([
    ...(brief.rereadRequired ? ["Call reread before you write again."] : []),
    Object.entries(brief.left)
      .map(([measure, amount]) => `${measure} ${amount}`)
      .join(", "),
    `Progress is a new value of ${brief.watch.map((key) => quote(key, "inline")).join(", ") || "any state key"}. No-op streak: ${brief.noopStreak}.`,
    ...brief.warnings,
  ]);
}

function decisionsSection({ decisions, taskId }: Fields): Section {
  const told = decisions.map((decision) => commentText(decision, taskId));
  return { heading: "Decisions", body: paragraphs(told.length > 1 ? [PRECEDENCE, ...told] : told), whole: true };
}

/** The comments that no other section shows. The oldest are cut first. */
function historySection({ taskId, kind, comments, decisions, handoff, submission }: Fields): Section {
  const repliedTo = new Set(
    [...decisions, ...comments].flatMap((said) => (said.kind !== "question" && said.question?.text) || []),
  );
  const elsewhere = [
    handoff && comments.findLast((said) => said.kind === "handoff" && handoff.startsWith(said.body.slice(0, -1))),
    kind === "verification" && submission?.summary && comments.findLast((said) => said.kind === "summary"),
  ];
  const told = comments
    .filter((said) => !elsewhere.includes(said) && !(said.kind === "question" && repliedTo.has(said.body)))
    .map((said) => commentText(said));
  const fit = (chars: number): string => {
    const pointer = `Earlier comments are cut. Read them with listComments, or \`muster comments ${taskId}\`.`;
    const from = told.findIndex((_, index) => paragraphs([pointer, ...told.slice(index)]).length <= chars);
    return paragraphs([pointer, ...told.slice(from)]);
  };
  return { heading: "History", body: paragraphs(told), fit };
}

function sections(brief: Fields): Section[] {
  const json = (value: object): string => (Object.keys(value).length > 0 ? quote(JSON.stringify(value)) : "");
  const submission = brief.kind === "verification" ? brief.submission : null;
  const resultOf = (check: Check): string => submission?.checks.find(({ id }) => id === check.id)?.result ?? "";
  return [
    { heading: "Outcome", body: quote(brief.outcome) },
    { heading: "Input", body: brief.input === null ? "" : quote(JSON.stringify(brief.input)) },
    { heading: "Constraints", body: quoted(brief.constraints.join("\n")), whole: true },
    decisionsSection(brief),
    {
      heading: "Checks",
      body: paragraphs(
        brief.checks.map((check) => `${`${check.id} ${resultOf(check)}`.trim()}:\n${quote(describeCheck(check))}`),
      ),
    },
    {
      heading: "Scope",
      body: [brief.scope, ...brief.inheritedScopes]
        .map((scope) => scope.map((entry) => quote(entry, "inline")).join(", "))
        .filter(Boolean)
        .join("\nand within: "),
    },
    { heading: "Guarded files", body: describeGuarded(brief) },
    { heading: "Labels", body: brief.labels.length > 0 ? quote(JSON.stringify(brief.labels)) : "" },
    { heading: "The parent's goal", body: describeParent(brief.parent) },
    { heading: "Budget left", body: describeLimits(brief) },
    { heading: "The worker's summary", body: quoted(submission?.summary) },
    {
      heading: "The worker's output",
      body: !submission || submission.output === null ? "" : quote(JSON.stringify(submission.output)),
    },
    {
      heading: "Why earlier attempts failed",
      body: paragraphs(brief.failures.map(({ detail }) => quote(detail)).reverse()),
    },
    { heading: "Last handoff", body: quoted(brief.handoff) },
    historySection(brief),
    { heading: "State", body: json(brief.state) },
    { heading: "Facts", body: json(brief.facts) },
    { heading: "Once-only keys", body: bullets(onceLines(brief)) },
    { heading: "Effects", body: bullets(effectLines(brief)) },
    { heading: "Dependencies", body: describeRelated(brief.dependencies) },
    { heading: "Children", body: describeRelated(brief.children) },
    { heading: "Look-alikes", body: describeRelated(brief.lookalikes) },
    { heading: "Lists that go on", body: bullets(brief.omitted.map(({ field, at }) => `${field}: GET ${at}`)) },
  ].filter(({ body }) => body !== "");
}

function render({ heading, body }: Section): string {
  return `\n\n## ${heading}\n${body}`;
}

function shorten(section: Section, chars: number): string {
  if (chars < section.heading.length + SMALLEST_CUT_SECTION) return "";
  const body = section.fit?.(chars - render({ ...section, body: "" }).length) ?? section.body;
  const text = render({ ...section, body });
  return text.length <= chars ? text : text.slice(0, chars - CUT.length).toWellFormed() + CUT;
}

/** Shares the room evenly. Short sections take only what they need, and leave the rest to the long. */
function shareRoom(all: Section[], room: number): string {
  const rendered = new Map(all.map((section) => [section, render(section)]));
  const size = (section: Section): number => rendered.get(section)?.length ?? 0;
  let left = room - all.filter(({ whole }) => whole).reduce((sum, section) => sum + size(section), 0);
  const flexible = all.filter(({ whole }) => !whole).sort((a, b) => size(a) - size(b));
  for (const [index, section] of flexible.entries()) {
    const share = Math.floor(left / (flexible.length - index));
    if (size(section) > share) {
      rendered.set(section, shorten(section, share));
    }
    left -= size(section);
  }
  return [...rendered.values()].join("");
}

function sizeLimit(brief: Fields, head: string, all: Section[]): number {
  const usual = LIMITS.briefChars + Math.max(0, decisionsSection(brief).body.length - DECISIONS_COUNTED);
  if (brief.constraints.join("").length <= LIMITS.constraintChars) return usual;
  const uncut =
    head +
    all
      .filter(({ whole }) => whole)
      .map(render)
      .join("");
  return Math.max(usual, uncut.length + LEAST_ROOM);
}

/** The brief as Markdown. Constraints and decisions are always whole, and the rest is cut to the size limit. */
export function briefText(brief: Fields): string {
  const head = `# Task ${brief.taskId}: ${quote(clip(brief.title, 200), "line")}\nAllocation ${brief.allocationId}, contract version ${brief.contractVersion}.\n\n${brief.rules}`;
  const all = sections(brief);
  const full = head + all.map(render).join("");
  const limit = sizeLimit(brief, head, all);
  if (full.length <= limit) return full;
  const pointer = `\n\nParts were cut. This brief's fields hold them whole. So does getTask (GET /v1/tasks/ID), for this task and each that it names.`;
  return head + shareRoom(all, limit - head.length - pointer.length) + pointer;
}
