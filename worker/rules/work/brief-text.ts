import type { Brief, Related } from "../../protocol/brief.ts";
import type { Check } from "../../protocol/contract.ts";
import type { Effect } from "../../protocol/effects.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { clip } from "../values.ts";
import { readsBody } from "./checks.ts";
import { describeComparison } from "./compare.ts";

type Fields = Omit<Brief, "text">;

interface Section {
  heading: string;
  body: string;
  /** Never cut. */
  whole?: boolean;
}

const CUT = " […cut]";
const SMALLEST_CUT_SECTION = 40;

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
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

function describeEffect({ id, target, onceKey, happened, result }: Effect): string {
  const outcome =
    happened === null ? (onceKey === null ? "allowed" : "UNSETTLED") : happened ? "happened" : "did not happen";
  return `effect ${id} on ${target}${onceKey === null ? "" : ` (once-only key ${onceKey})`}: ${outcome}${result === null ? "" : `, with the result ${JSON.stringify(result)}`}`;
}

function describeParent(parent: Fields["parent"]): string {
  if (!parent) return "";
  const { id, title, outcome, input } = parent;
  return `Task ${id}: ${JSON.stringify({ title, outcome: outcome === title ? undefined : outcome, input: input ?? undefined })}`;
}

function describeRelated(tasks: Related[]): string {
  const line = ({ id, title, status, summary, reason, output, omitted }: Related): string =>
    [
      `Task ${id} (${status}) ${title}${summary ? `: ${summary}` : ""}`,
      reason && `Reason: ${JSON.stringify(reason)}`,
      output !== undefined && output !== null && `Output: ${JSON.stringify(output)}`,
      omitted && `The rest is at GET ${omitted}.`,
    ]
      .filter(Boolean)
      .join(" ");
  return bullets(tasks.map(line));
}

function describeLimits(brief: Fields): string {
  return bullets([
    ...(brief.rereadRequired ? ["Call reread before you write again."] : []),
    Object.entries(brief.left)
      .map(([measure, amount]) => `${measure} ${amount}`)
      .join(", "),
    `Progress is a new value of ${brief.watch.join(", ") || "any state key"}. No-op streak: ${brief.noopStreak}.`,
    ...brief.warnings,
  ]);
}

function sections(brief: Fields): Section[] {
  const json = (value: object): string => (Object.keys(value).length > 0 ? JSON.stringify(value) : "");
  const submission = brief.kind === "verification" ? brief.submission : null;
  const resultOf = (check: Check): string => submission?.checks.find(({ id }) => id === check.id)?.result ?? "";
  return [
    { heading: "Outcome", body: brief.outcome },
    { heading: "Input", body: brief.input === null ? "" : JSON.stringify(brief.input) },
    { heading: "Constraints", body: bullets(brief.constraints), whole: true },
    { heading: "Guidance", body: brief.guidance ?? "", whole: true },
    {
      heading: "Checks",
      body: bullets(brief.checks.map((check) => `${`${check.id} ${resultOf(check)}`.trim()}: ${describeCheck(check)}`)),
    },
    {
      heading: "Scope",
      body: [brief.scope, ...brief.inheritedScopes]
        .map((scope) => scope.join(", "))
        .filter(Boolean)
        .join("\nand within: "),
    },
    { heading: "Labels", body: brief.labels.length > 0 ? JSON.stringify(brief.labels) : "" },
    { heading: "The parent's goal", body: describeParent(brief.parent) },
    { heading: "Budget left", body: describeLimits(brief) },
    { heading: "The worker's summary", body: submission?.summary ?? "" },
    {
      heading: "The worker's output",
      body: !submission || submission.output === null ? "" : JSON.stringify(submission.output),
    },
    { heading: "Why earlier attempts failed", body: bullets(brief.failures.map(({ detail }) => detail).reverse()) },
    { heading: "Last handoff", body: brief.handoff ?? "" },
    { heading: "State", body: json(brief.state) },
    { heading: "Facts", body: json(brief.facts) },
    { heading: "Effects", body: bullets(brief.effects.map(describeEffect)) },
    { heading: "Dependencies", body: describeRelated(brief.dependencies) },
    { heading: "Children", body: describeRelated(brief.children) },
    { heading: "Look-alikes", body: describeRelated(brief.lookalikes) },
    { heading: "Lists that go on", body: bullets(brief.omitted.map(({ field, at }) => `${field}: GET ${at}`)) },
  ].filter(({ body }) => body !== "");
}

function render({ heading, body }: Section): string {
  return `\n\n## ${heading}\n${body}`;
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
      const kept = render(section)
        .slice(0, share - CUT.length)
        .toWellFormed();
      rendered.set(section, share < section.heading.length + SMALLEST_CUT_SECTION ? "" : kept + CUT);
    }
    left -= size(section);
  }
  return [...rendered.values()].join("");
}

/** The brief as Markdown within the size limit. Constraints and guidance are always whole. */
export function briefText(brief: Fields): string {
  const head = `# Task ${brief.taskId}: ${clip(brief.title, 200)}\nAllocation ${brief.allocationId}, contract version ${brief.contractVersion}.\n\n${brief.rules}`;
  const all = sections(brief);
  const full = head + all.map(render).join("");
  if (full.length <= LIMITS.briefChars) return full;
  const pointer = `\n\nParts were cut. This brief's fields hold them whole. So does getTask (GET /v1/tasks/ID), for this task and each that it names.`;
  return head + shareRoom(all, LIMITS.briefChars - head.length - pointer.length) + pointer;
}
