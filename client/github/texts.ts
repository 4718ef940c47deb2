// What Muster writes on GitHub. Each text begins with a mark, by which a later round knows that it was written.
import { quote } from "../../worker/protocol/quote.ts";
import { withoutClosingKeywords } from "../common/closing-keywords.ts";
import { excerpt } from "../common/excerpt.ts";
import type { Task } from "../sdk/index.ts";

const MARK = "<!-- muster:";
/** GitHub takes 65,536. */
const BODY_CHARS = 60_000;
const TITLE_CHARS = 250;
const PART_CHARS = 3_000;

export function mark(kind: string, ...words: (string | number)[]): string {
  return `${MARK}${[kind, ...words].join(" ")} -->`;
}

/** The words of a text's mark. One further down is quoted text, and counts for nothing. */
export function markOf(text: string | null | undefined): string[] {
  return text?.startsWith(MARK) ? text.slice(MARK.length, text.indexOf(" -->")).split(" ") : [];
}

/** Others' text, without its secrets. In a code block it mentions nobody, closes no issue and loads no image. */
export function fenced(text: string, max = PART_CHARS): string {
  const shown = excerpt(text, max);
  const fence = "`".repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${shown}\n${fence}`;
}

/** Others' text within a line, as safe as `fenced`. */
function code(text: string): string {
  return `\`${quote(excerpt(text, TITLE_CHARS), "line").replaceAll("`", "'")}\``;
}

export function pullTitle(text: string): string {
  return quote(excerpt(text, TITLE_CHARS), "line");
}

function folded(summary: string, text: string): string {
  return `<details><summary>${summary}</summary>\n\n${text}\n\n</details>`;
}

function cost(tasks: Task[]): string {
  const sum = (measure: "usd" | "tokens"): number => tasks.reduce((total, { spent }) => total + spent[measure], 0);
  return `$${sum("usd").toFixed(2)} and ${sum("tokens").toLocaleString("en-US")} tokens`;
}

function taskSection(task: Task): string {
  const { id, title, contract, verification, result } = task;
  const terms = [contract.outcome, ...contract.constraints.map((rule) => `Constraint: ${rule}`)];
  const evidence = (verification?.checks ?? []).map(({ id, kind, result, evidence }) => {
    const check = contract.checks.find((other) => other.id === id);
    return `${check?.kind === "command" ? code(check.run) : kind}: **${result}**\n\n${fenced(evidence, 1_000)}`;
  });
  return [
    `### Task ${id}: ${code(title)}`,
    result?.summary && fenced(result.summary),
    folded("Contract", fenced(terms.join("\n\n"))),
    folded("Evidence", evidence.join("\n\n")),
    `It cost ${cost([task])}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Names the commits that a pull request's text tells of. */
export function pullMark(tasks: Task[]): string {
  return mark("commits", ...tasks.map(({ result }) => result?.landed?.commit.slice(0, 12) ?? ""));
}

export function pullBody(tasks: Task[], closes: number[]): string {
  const parts = [pullMark(tasks), ...closes.map((issue) => `Closes #${issue}`), `In all, this cost ${cost(tasks)}.`];
  let chars = parts.join("\n\n").length;
  // A squash may take this text as its message, where a code block shields nothing.
  for (const [index, section] of tasks.map(taskSection).map(withoutClosingKeywords).entries()) {
    chars += section.length + 2;
    if (chars > BODY_CHARS) {
      parts.push(`${tasks.length - index} more did not fit. \`muster review\` lists them.`);
      break;
    }
    parts.push(section);
  }
  return parts.join("\n\n");
}

export function questionText({ id, escalation }: Task): string {
  const { text = "", options = [], recommendation } = escalation?.question ?? {};
  const lines = [text, ...options.map((option) => `- ${option}`), recommendation && `Recommended: ${recommendation}`];
  return [
    `Task ${id} waits for an answer:`,
    fenced(lines.filter(Boolean).join("\n"), 12_000),
    "The next comment here by someone with write access is taken as the answer.",
  ].join("\n\n");
}
