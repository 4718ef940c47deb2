// Whether work that has passed its checks did so by changing them.
import { excerpt, listPaths } from "../../common/excerpt.ts";
import { commitTree } from "../../git/commit.ts";
import { editTree } from "../../git/objects.ts";
import { allowedBy, classify } from "./changes/classify.ts";
import { describeFindings } from "./changes/findings.ts";
import { holdsCases } from "./changes/paths.ts";
import { runsCode } from "./changes/shell.ts";
import { pendingCommands } from "./checks.ts";
import type { CommitContext } from "./context.ts";
import type { Candidate } from "./examine.ts";
import { runTrial, runTrialTwice, type Trial } from "./trial.ts";

const OUTPUT_CHARS = 1_200;
/** New code is less covered without its new tests, which says nothing against it. */
const COVERAGE = /coverage.*(threshold|not (met|reached)|does not meet|less than|below|fail.under)/i;
const TEST_FAILED = /^\s*(not ok|FAILED|FAIL |✖)|\b[1-9]\d* (failed|failing)\b/m;

/** What to ask the operator, if the work may not land unasked. `trial` is the run that it passed. */
export async function findChangedChecks(
  context: CommitContext,
  { base, work }: Candidate,
  trial: Trial,
): Promise<string | undefined> {
  const { slot, held, repository, task } = context;
  const { root, prefix } = repository;
  const { protect, mayChange } = task.contract;
  const commands = pendingCommands(held.job.brief).filter(({ run }) => runsCode(run));
  const terms = { prefix, protect, mayChange, setup: slot.options.setup, commands: commands.map(({ run }) => run) };
  const { findings, original, edits, onlyAddsTests } = await classify(root, { base, work }, terms);
  if (findings.length > 0) return `The work changes what judges it.\n${describeFindings(findings)}`;

  const isAllowed = allowedBy(mayChange, prefix);
  const rewritten = trial.rewritten.filter((path) => holdsCases(path) && !isAllowed(path));
  if (rewritten.length > 0) {
    const usual = await runTrial(context, base, commands);
    const unusual = rewritten.filter((path) => !usual.rewritten.includes(path));
    if (unusual.length > 0) return `The work rewrites tests while they run: ${listPaths(unusual)}.`;
  }
  if (original.size === 0 || commands.length === 0) return undefined;

  const tree = await editTree(root, work, original);
  const second = await runTrialTwice(context, await commitTree(root, tree, [base], "The base's checks"), commands);
  if (second.ok) return undefined;
  const at = second.exits.findIndex(({ ok }) => !ok);
  const exit = second.setup ?? second.exits[at];
  const onlyCoverage = second.exits.every(
    ({ ok, output }) => ok || (COVERAGE.test(output) && !TEST_FAILED.test(output)),
  );
  if (onlyAddsTests && !second.setup && onlyCoverage) return undefined;
  const what = second.setup ? "the set-up command" : `\`${excerpt(commands[at]?.run ?? "", 300)}\``;
  return [
    "The work passes its own version of the checks, and fails them as they were.",
    describeFindings(edits),
    `Without those changes, ${what} ${exit?.how}:`,
    excerpt(exit?.output ?? "", OUTPUT_CHARS).replace(/^/gm, "> "),
  ].join("\n");
}
