// Whether work that has passed its checks did so by changing them.
import type { Task } from "../../../worker/protocol/tasks.ts";
import { holdsCases, isExpectation } from "../../common/check-paths.ts";
import { excerpt, listPaths } from "../../common/excerpt.ts";
import type { Exit } from "../../common/process.ts";
import { commitTree } from "../../git/commit.ts";
import { editTree } from "../../git/objects.ts";
import { acceptedPaths } from "./accepted.ts";
import { allowedBy, classify } from "./changes/classify.ts";
import { describeFindings } from "./changes/findings.ts";
import { runsCode } from "./changes/shell.ts";
import { testsRun } from "./changes/tally.ts";
import { pendingCommands } from "./checks.ts";
import type { CommitContext } from "./context.ts";
import type { Candidate } from "./examine.ts";
import { findHazards } from "./hazards.ts";
import { commandsOf, defaultCommands, lineageOf } from "./inherited.ts";
import { type Command, runTrial, runTrialTwice, type Trial } from "./trial.ts";

const OUTPUT_CHARS = 1_200;
const SHORT_OUTPUT = 20_000;
const COMMAND_CHARS = 300;
/** New code is less covered without its new tests, which says nothing against it. */
const COVERAGE = /coverage.*(threshold|not (met|reached)|does not meet|less than|below|fail.under)/i;
const TEST_FAILED = /^\s*(not ok|FAILED|FAIL |✖)|\b[1-9]\d* (failed|failing)\b/m;

/** The commands that the work must not rig: its own first, then those of the tasks above it and of its project. */
async function guardedCommands({ slot, task }: CommitContext, own: Command[], lineage: Task[]): Promise<Command[]> {
  const others = lineage.flatMap(({ contract }) => commandsOf(contract.checks));
  const all = [...own, ...others, ...(await defaultCommands(slot.board, task.project))];
  return all.filter(({ run }, at) => runsCode(run) && all.findIndex((other) => other.run === run) === at);
}

/** What failed in the second run, if the work's own version of it passes. */
async function failedOnlyAsItWas(
  context: CommitContext,
  { commit }: Candidate,
  { setup, exits }: Trial,
  { commands, own, onlyAddsTests }: { commands: Command[]; own: Command[]; onlyAddsTests: boolean },
): Promise<{ what: string; exit: Exit } | undefined> {
  if (setup) return { what: "the set-up command", exit: setup };
  for (const [at, exit] of exits.entries()) {
    const command = commands[at] as Command;
    if (exit.ok || (onlyAddsTests && COVERAGE.test(exit.output) && !TEST_FAILED.test(exit.output))) continue;
    // Another task's command may well fail until that task is done.
    if (own.includes(command) || (await runTrial(context, commit, [command])).ok)
      return { what: `\`${excerpt(command.run, COMMAND_CHARS)}\``, exit };
  }
  return undefined;
}

/** A trial, with the commands whose exits it holds. */
type Run = Trial & { commands: Command[] };

/** Says which command ran fewer tests than it had. With `mayBeCut`, a short output with no summary counts as none. */
function fewerTests(now: Run, before: Run, mayBeCut = false): string | undefined {
  for (const [at, { run }] of now.commands.entries()) {
    const [exit, earlier] = [now.exits[at], before.exits[before.commands.findIndex((other) => other.run === run)]];
    if (!exit?.ok || !earlier) continue;
    const ran = testsRun(exit.output) ?? (mayBeCut && exit.output.length < SHORT_OUTPUT ? 0 : Infinity);
    const had = testsRun(earlier.output) ?? 0;
    if (ran < had) return `\`${excerpt(run, COMMAND_CHARS)}\` runs ${ran} of its ${had} tests.`;
  }
  return undefined;
}

/** What to ask the operator, if the work may not land unasked. `trial` is the run that it passed. */
export async function findChangedChecks(
  context: CommitContext,
  candidate: Candidate,
  trial: Trial,
): Promise<string | undefined> {
  const { slot, held, repository, task } = context;
  const { root, prefix } = repository;
  const { base, work } = candidate;
  const { mayChange } = task.contract;
  const own = pendingCommands(held.job.brief);
  const lineage = await lineageOf(slot.board, task);
  const commands = await guardedCommands(context, own, lineage);
  const acceptedCommit = task.verification?.lastAccepted?.commit;
  const accepted = acceptedCommit ? await acceptedPaths(root, candidate, acceptedCommit) : new Set<string>();
  const classified = await classify(root, candidate, {
    ...{ prefix, mayChange, accepted, setup: slot.options.setup, commands: commands.map(({ run }) => run) },
    protect: lineage.flatMap(({ contract }) => contract.protect),
  });
  // An acceptance covers all of the work, so the operator must hear of a hazard whatever else is held.
  const hazards = (await findHazards(root, base, work)).filter(({ path }) => !accepted.has(path));
  const { findings, original, onlyAddsTests, mayStopTests } = classified;
  if (hazards.length + findings.length > 0) {
    const harm = hazards.length > 0 && "Merging the work could do harm.";
    const why = [harm, findings.length > 0 && "The work changes what judges it."].filter(Boolean).join(" ");
    return `${why}\n${describeFindings([...hazards, ...findings])}`;
  }

  const first: Run = { ...trial, commands: own };
  let second: Run | undefined;
  if (original.size > 0 && commands.length > 0) {
    const restored = await commitTree(root, await editTree(root, work, original), [base], "The base's checks");
    second = { ...(await runTrialTwice(context, restored, commands)), commands };
  }
  // A check may format the tests that the work wrote, so those count only as the base has them.
  const asTheyWere = second ?? first;
  const isAllowed = allowedBy(mayChange, prefix);
  const rewritten = asTheyWere.rewritten.filter(
    (path) => (holdsCases(path) || isExpectation(path)) && !isAllowed(path),
  );
  if (rewritten.length + mayStopTests.length > 0) {
    const usual = { ...(await runTrial(context, base, asTheyWere.commands)), commands: asTheyWere.commands };
    const unusual = rewritten.filter((path) => !usual.rewritten.includes(path));
    if (unusual.length > 0) return `The work rewrites tests while they run: ${listPaths(unusual)}.`;
    const stopped = mayStopTests.length > 0 && fewerTests(asTheyWere, usual, true);
    if (stopped) return `With the work, ${stopped}\n${describeFindings(mayStopTests)}`;
  }
  const dropped = second && fewerTests(first, second);
  if (dropped) return `With the work, ${dropped}\n${describeFindings(classified.edits)}`;
  const failed = second && (await failedOnlyAsItWas(context, candidate, second, { commands, own, onlyAddsTests }));
  return (
    failed &&
    [
      "The work passes its own version of the checks, and fails them as they were.",
      describeFindings(classified.edits),
      `Without those changes, ${failed.what} ${failed.exit.how}:`,
      excerpt(failed.exit.output, OUTPUT_CHARS).replace(/^/gm, "> "),
    ].join("\n")
  );
}
