// Whether a failure lies in the base, and not in the work.
import { join } from "node:path";
import type { Task } from "../../../worker/protocol/tasks.ts";
import type { Exit } from "../../common/process.ts";
import { RemoteError } from "../../git/remote.ts";
import { hasCommit, type Repository, tipOf } from "../../git/repository.ts";
import type { RunnerContext, Slot } from "../slot.ts";
import type { RunnerState } from "../state.ts";
import type { CommitContext } from "./context.ts";
import { commandsOf, defaultCommands } from "./inherited.ts";
import { followUser } from "./landing-branch.ts";
import { type Command, runTrialTwice, type TrialSite } from "./trial.ts";

export interface BaseReport {
  commit: string;
  ok: boolean;
  /** How setup ended, if it failed. No check ran then. */
  setup?: Exit;
  /** The checks that failed twice. */
  failed: { run: string; exit: Exit }[];
  /** Whether something failed at first, and passed when it was run again. */
  flaky: boolean;
}

/** The commands that fail on one commit. */
interface RedBase {
  commit: string;
  exits: Map<string, Exit>;
  until: number;
}

/** The cause may lie outside the repository, such as a database that is down, so a red base is tried again. */
const RED_MS = 30 * 60_000;
const TASKS_COMPARED = 200;

const redBases = new WeakMap<RunnerState, RedBase>();

function knownRed(runner: RunnerState, commit: string): RedBase | undefined {
  const red = redBases.get(runner);
  return red?.commit === commit && Date.now() < red.until ? red : undefined;
}

export async function tryBase(site: TrialSite, commit: string, commands: Command[]): Promise<BaseReport> {
  const { runner } = site.slot;
  const known = knownRed(runner, commit)?.exits ?? new Map<string, Exit>();
  const unknown = commands.filter(({ run }) => !known.has(run));
  const trial = unknown.length > 0 || commands.length === 0 ? await runTrialTwice(site, commit, unknown) : undefined;
  const exits = new Map(known);
  for (const [index, exit] of trial?.exits.entries() ?? [])
    if (!exit.ok) exits.set((unknown[index] as Command).run, exit);
  if (exits.size > known.size) redBases.set(runner, { commit, exits, until: Date.now() + RED_MS });
  const failed = commands.flatMap(({ run }) => (exits.has(run) ? [{ run, exit: exits.get(run) as Exit }] : []));
  return { commit, ok: !trial?.setup && failed.length === 0, setup: trial?.setup, failed, flaky: !!trial?.flaky };
}

/**
 * Runs setup and these checks on the base: the landing branch's tip, or else the user's HEAD.
 *
 * @example const { ok, setup, failed } = await checkBase(context, [{ run: "npm test" }]);
 */
export async function checkBase(
  context: RunnerContext & { repository: Repository },
  commands: Command[],
  signal: AbortSignal = context.runner.stopped,
): Promise<BaseReport> {
  const { repository, folder, options } = context;
  const site = { slot: context, repository, dir: join(folder, `base-${process.pid}`), held: { signal, log: "base" } };
  return tryBase(site, await tipOf(repository, options.land), commands);
}

/**
 * Whether each command is the repository's check, which other tasks have too. A command that only this task has is its
 * goal, and is meant to fail on the base.
 */
export async function areShared({ slot, task, repository }: CommitContext, commands: Command[]): Promise<boolean> {
  const { board } = slot;
  const [defaults, open, done] = await Promise.all([
    defaultCommands(board, task.project),
    board.listTasks({ open: true, limit: TASKS_COMPARED }),
    board.listTasks({ status: "done", order: "newest", limit: TASKS_COMPARED }),
  ]);
  const among = (others: Command[], run: string): boolean => others.some((other) => other.run === run);
  const isShared = async ({ run }: Command): Promise<boolean> => {
    const hasIt = ({ id, project, contract }: Task): boolean =>
      id !== task.id && project === task.project && among(commandsOf(contract.checks), run);
    if (among(defaults, run) || open.tasks.some(hasIt)) return true;
    const { result, state } = done.tasks.find(hasIt) ?? {};
    return hasCommit(repository, result?.landed?.commit ?? state?.commit);
  };
  return (await Promise.all(commands.map(isShared))).every(Boolean);
}

/** Whether the base is known to be red still. The tasks that wait for it are not claimed meanwhile. */
export async function baseIsRed({ runner, repository, options }: Slot): Promise<boolean> {
  if (!repository || !redBases.has(runner)) return false;
  // The user may have mended it on their own branch. A conflict with that is reported at the next start.
  if (options.land !== undefined) await followUser(repository, options.land).catch(() => {});
  // While a remote is out of reach, nothing can land either.
  const tip = await tipOf(repository, options.land).catch((error: unknown) => {
    if (!(error instanceof RemoteError)) throw error;
  });
  if (!tip || knownRed(runner, tip)) return true;
  redBases.delete(runner);
  return false;
}
