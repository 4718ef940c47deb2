import { existsSync, realpathSync, statSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { connect, requireConnection } from "../common/connect.ts";
import { withhold } from "../common/environment.ts";
import { EXIT } from "../common/exit-codes.ts";
import { styled, warn } from "../common/terminal/print.ts";
import { UserError } from "../common/user-error.ts";
import { openRepository, type Repository, tipOf } from "../git/repository.ts";
import { expectCommand, installCommand } from "./agent-command.ts";
import { claimUntilClosed } from "./claiming.ts";
import { coordinateUntilClosed } from "./coordinator.ts";
import { workFolder } from "./folders.ts";
import { acquireIdentities, chooseRole } from "./identities.ts";
import { messageOf, say, warning } from "./log.ts";
import type { RunnerOptions, RunnerRole } from "./options.ts";
import { describeExit, runSetup } from "./shell.ts";
import { openSlot, type RunnerContext, type Slot } from "./slot.ts";
import { RunnerState } from "./state.ts";
import { expectLandable, openLandingBranch } from "./verify/landing.ts";
import { verifierHandler } from "./verify/verifier.ts";
import { workerHandler } from "./work/worker.ts";

const LOOPS: Record<RunnerRole, (slot: Slot) => Promise<void>> = {
  worker: (slot) => claimUntilClosed(slot, workerHandler),
  verifier: (slot) => claimUntilClosed(slot, verifierHandler),
  coordinator: coordinateUntilClosed,
};

/** Refuses what cannot work, and fills in what the options imply. */
function settleOptions(given: RunnerOptions, role: RunnerRole): RunnerOptions {
  const refuse = (message: string): never => {
    throw new UserError(message);
  };
  if (process.platform === "win32") refuse("The runner needs process groups. On Windows, run it under WSL.");
  if (!statSync(given.repo, { throwIfNoEntry: false })?.isDirectory()) refuse(`--repo ${given.repo} is not a folder.`);
  if (given.checkout === false && given.land !== undefined) refuse("--land needs a checkout: leave out --no-checkout.");
  if (role === "coordinator" && given.jobs > 1) refuse("Coordinators would decide the same things twice: use one job.");
  const [program, ...args] = given.command;
  if (!program && role !== "verifier") refuse("Give the agent's command after `--`.");
  // The command runs in another folder than the one in which it was typed.
  const command = program?.includes("/") && existsSync(program) ? [resolve(program), ...args] : given.command;
  const worktree = given.worktree || given.land !== undefined || role === "verifier";
  return { ...given, command, worktree, repo: realpathSync(given.repo) };
}

async function openFor(role: RunnerRole, options: RunnerOptions): Promise<Repository | undefined> {
  if (options.checkout === false || (role === "coordinator" && !options.worktree)) return undefined;
  const repository = await openRepository(options.repo);
  if (options.land !== undefined) {
    await openLandingBranch(repository, options.land);
    if (role === "verifier") await expectLandable(repository, options.land);
  }
  if (options.worktree) await tipOf(repository, options.land);
  else if (options.jobs > 1) warning("Without --worktree the jobs share one checkout, and each other's changes.");
  return repository;
}

/** The first signal stops the runner in good order. A second one exits at once, and the watchers end the children. */
function stopOnSignals(runner: RunnerState): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      process.exitCode = 128 + constants.signals[signal];
      if (runner.stopped.aborted) process.exit();
      runner.stop(`it was interrupted by ${signal}`);
    });
  }
  // A closed terminal must not end the process before it has released its tasks.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
}

async function setUpInPlace(context: RunnerContext): Promise<void> {
  const cwd = context.repository?.root ?? context.options.repo;
  const failed = await runSetup(context, { cwd, signal: context.runner.stopped, log: "setup" });
  if (failed && !context.runner.stopped.aborted) throw new UserError(describeExit("--setup", failed));
}

/** Runs every job to its end. One job's error stops them all in good order, and is then thrown. */
async function runJobs(role: RunnerRole, slots: Slot[], runner: RunnerState): Promise<void> {
  const errors: unknown[] = [];
  const stopAll = (error: unknown): void => {
    errors.push(error);
    runner.stop(messageOf(error));
  };
  await Promise.all(slots.map((slot) => LOOPS[role](slot).catch(stopAll)));
  if (errors.length > 0) throw errors[0];
}

/** `muster run` and `muster verify`. */
export async function startRunner(given: RunnerOptions): Promise<void> {
  const { url, token } = requireConnection();
  withhold(token);
  const { agent } = await connect().whoami();
  const role = chooseRole(agent, given);
  const options = settleOptions(given, role);
  const repository = await openFor(role, options);
  const runner = new RunnerState(options);
  const context = { url, options, runner, repository, folder: workFolder(repository?.root ?? options.repo) };
  installCommand(context.folder);
  expectCommand(context);
  const identities = await acquireIdentities({ url, token, agent }, role, options);
  stopOnSignals(runner);
  try {
    if (options.until) void runner.stopAt(options.until);
    say("muster", `running as ${identities.map(({ name }) => name).join(", ")}; logs are in ${context.folder}/logs`);
    if (!options.worktree) await setUpInPlace(context);
    await runJobs(
      role,
      identities.map((identity) => openSlot(context, identity)),
      runner,
    );
  } finally {
    runner.stop("it has finished");
    for (const { unlock } of identities) unlock();
  }
  const totals = `${runner.runs} run(s), ${runner.tokens} tokens, $${runner.usd}`;
  say("muster", runner.failed ? `stopped after ${totals}` : `stopped after ${totals}: ${runner.reason}`);
  if (!runner.failed) return;
  warn([styled("red", "error: "), runner.reason]);
  process.exitCode = EXIT.failed;
}
