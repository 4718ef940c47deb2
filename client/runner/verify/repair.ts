// On a red base all work fails alike. Most of it should wait, but a task that was to mend the base must try again.
import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Brief } from "../../../worker/protocol/brief.ts";

/** Each is a run of an agent that uses no attempt. A brief keeps one failure more than this. */
const TRIES = 2;
const STILL_RED = "fails without this work too";

const CHECK = "(tests?|specs?|suite|build|checks?|ci|lint(er|ing)?|type ?check|base)";
const BROKEN = "(fail(s|ing|ures?)|broken|red)";
const SPEAKS_OF_REPAIR = new RegExp(
  [
    `\\b${BROKEN}( \\S+)? ${CHECK}\\b`,
    `\\b${CHECK}( is| are)? ${BROKEN}\\b`,
    `\\b(fix|mend|repair|unbreak)( the)? ${CHECK}\\b`,
    `\\b(make|get) .{0,40}\\b${CHECK}\\b.{0,20}\\b(pass(ing)?|green)\\b`,
  ].join("|"),
  "i",
);
/** Tools give a place in a file, or put FAIL before its name, only where something is wrong. */
const BLAMED_FILE = /(?<![\w.-])([\w.-]+\.[a-z]+)(?=:\d|::\S+ (?:- |FAILED)|\(\d+,|", line )|\bFAIL(?:ED)? +([^\s:]+)/g;

/** `add` for src/add.js, add.test.js, test_add.py and AddTest.java. */
function subjectOf(path: string): string {
  return (posix.basename(path).split(".")[0] as string).replace(/^test_|_(test|spec)$|Tests?$/g, "").toLowerCase();
}

/** Whether the task says that it mends the checks, or changes a file that the base's failure points at. */
export function triesToMend(
  { title, outcome }: Pick<Brief, "title" | "outcome">,
  paths: string[],
  output: string,
): boolean {
  if (SPEAKS_OF_REPAIR.test(`${title}\n${outcome.split("\n")[0]}`)) return true;
  const lines = stripVTControlCharacters(output).split("\n");
  const own = lines.filter((line) => !/node_modules|site-packages|\bnode:|\/lib\/python|warning/i.test(line));
  const blamed = new Set(
    [...own.join("\n").matchAll(BLAMED_FILE)].map(([, at, failed]) => subjectOf(at ?? failed ?? "")),
  );
  return paths.map(subjectOf).some((subject) => subject !== "" && blamed.has(subject));
}

/** What to tell the agent, unless it has had its tries, or has handed in the same files again. */
export function adviceToMend({ failures }: Brief, tree: string): string | undefined {
  const told = failures.filter(({ detail }) => detail.includes(STILL_RED));
  if (told.length >= TRIES || told.some(({ detail }) => detail.includes(tree))) return undefined;
  return `The check ${STILL_RED} (tree ${tree}), so no attempt is used. If mending it is part of the task, go on. If not, change nothing.`;
}
