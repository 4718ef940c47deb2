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
import { chooseRole, gatherCrew } from "./identities.ts";
import { messageOf, say, warning } from "./log.ts";
import type { RunnerOptions, RunnerRole } from "./options.ts";
import { describeExit, runSetup } from "./shell.ts";
import { type Seat, type Site, takeSeat } from "./slot.ts";
import { Shift } from "./state.ts";
import { expectLandable, openLandingBranch } from "./verify/landing.ts";
import { verifying } from "./verify/verifier.ts";
import { working } from "./work/worker.ts";

const LOOPS: Record<RunnerRole, (seat: Seat) => Promise<void>> = {
  worker: (seat) => claimUntilClosed(seat, working),
  verifier: (seat) => claimUntilClosed(seat, verifying),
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

/** The first signal stops the shift in good order. A second one exits at once, and the watchers end the children. */
function stopOnSignals(shift: Shift): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      process.exitCode = 128 + constants.signals[signal];
      if (shift.stopped.aborted) process.exit();
      shift.stop(`it was interrupted by ${signal}`);
    });
  }
  // A closed terminal must not end the process before it has released its tasks.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
}

async function setUpInPlace(site: Site): Promise<void> {
  const cwd = site.repository?.root ?? site.options.repo;
  const failed = await runSetup(site, { cwd, signal: site.shift.stopped, log: "setup" });
  if (failed && !site.shift.stopped.aborted) throw new UserError(describeExit("--setup", failed));
}

/** Runs every job to its end. One job's error stops them all in good order, and is then thrown. */
async function runJobs(role: RunnerRole, seats: Seat[], shift: Shift): Promise<void> {
  const errors: unknown[] = [];
  const stopAll = (error: unknown): void => {
    errors.push(error);
    shift.stop(messageOf(error));
  };
  await Promise.all(seats.map((seat) => LOOPS[role](seat).catch(stopAll)));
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
  const shift = new Shift(options);
  const site = { url, options, shift, repository, folder: workFolder(repository?.root ?? options.repo) };
  installCommand(site.folder);
  expectCommand(site);
  const crew = await gatherCrew({ url, token, agent }, role, options);
  stopOnSignals(shift);
  try {
    if (options.until) void shift.stopAt(options.until);
    say("muster", `running as ${crew.map(({ name }) => name).join(", ")}; logs are in ${site.folder}/logs`);
    if (!options.worktree) await setUpInPlace(site);
    await runJobs(
      role,
      crew.map((member) => takeSeat(site, member)),
      shift,
    );
  } finally {
    shift.stop("it has finished");
    for (const { unlock } of crew) unlock();
  }
  const totals = `${shift.runs} run(s), ${shift.tokens} tokens, $${shift.usd}`;
  say("muster", shift.failed ? `stopped after ${totals}` : `stopped after ${totals}: ${shift.reason}`);
  if (!shift.failed) return;
  warn([styled("red", "error: "), shift.reason]);
  process.exitCode = EXIT.failed;
}
