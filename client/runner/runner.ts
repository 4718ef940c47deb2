import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { withhold } from "../common/environment.ts";
import { UserError } from "../common/user-error.ts";
import { findRoot } from "../git/exec.ts";
import { openRepository, type Repository, tipOf, withRemote } from "../git/repository.ts";
import { type HarnessChoice, openHarness } from "../harnesses/choose.ts";
import { createClient } from "../sdk/index.ts";
import { expectCommand, installCommand } from "./agent-command.ts";
import { claimUntilClosed } from "./claiming.ts";
import { expectSandbox } from "./confinement.ts";
import { coordinateUntilClosed } from "./coordinator.ts";
import { workFolder } from "./folders.ts";
import { reportHalts } from "./halts.ts";
import { HarnessList } from "./harness-list.ts";
import { type AgentIdentity, acquireIdentities, chooseRole } from "./identities.ts";
import { messageOf, say, warning } from "./log.ts";
import type { RunnerLimits, RunnerOptions, RunnerRole } from "./options.ts";
import { Outage } from "./outage.ts";
import { describeExit, runSetup } from "./shell.ts";
import { openSlot, type RunnerContext, type Slot } from "./slot.ts";
import { RunnerState } from "./state.ts";
import { tidyDaily } from "./tidy.ts";
import { expectLandable, openLandingBranch } from "./verify/landing-branch.ts";
import { verifierHandler } from "./verify/verifier.ts";
import { workerHandler } from "./work/worker.ts";

export interface RunnerPlan extends RunnerLimits {
  url: string;
  /** An operator's, or for one role with one job an agent's own. */
  token: string;
  roles: RunnerOptions[];
}

export interface Runner {
  /** Stop it here, and read its spend and what each job is doing. */
  state: RunnerState;
  /** One for each role, in the plan's order. */
  roles: RunnerContext[];
  /** Runs every job until the runner closes. One job's error stops them all in good order, and is then thrown. */
  run: () => Promise<void>;
}

const LOOPS: Record<RunnerRole, (slot: Slot) => Promise<void>> = {
  worker: (slot) => claimUntilClosed(slot, workerHandler),
  verifier: (slot) => claimUntilClosed(slot, verifierHandler),
  coordinator: coordinateUntilClosed,
};

/** The command runs in another folder than the one in which it was typed. */
function withAbsoluteProgram(choice: HarnessChoice): HarnessChoice {
  const [program, ...args] = choice.words ?? [];
  return program?.includes("/") && existsSync(program) ? { ...choice, words: [resolve(program), ...args] } : choice;
}

/** Refuses what cannot work, and fills in what the options imply. */
async function settleOptions(given: RunnerOptions, role: RunnerRole): Promise<RunnerOptions> {
  const refuse = (message: string): never => {
    throw new UserError(message);
  };
  if (process.platform === "win32") refuse("The runner needs process groups. On Windows, run it under WSL.");
  if (!statSync(given.repo, { throwIfNoEntry: false })?.isDirectory()) refuse(`--repo ${given.repo} is not a folder.`);
  if (given.checkout === false && given.land !== undefined) refuse("--land needs a checkout: leave out --no-checkout.");
  if (given.checkout === false && given.remote) refuse("--remote needs a checkout: leave out --no-checkout.");
  if (role === "coordinator" && given.jobs > 1) refuse("Coordinators would decide the same things twice: use one job.");
  if (given.harnesses.length === 0 && role !== "verifier")
    refuse("Name the agent with --harness claude or --harness codex, or give its command after `--`.");
  // A named harness may write where it runs, and a coordinator has no business in the user's files.
  const mayWrite = given.harnesses.some(({ kind }) => kind !== "command");
  const keptAside = role === "coordinator" && mayWrite && (await findRoot(given.repo)) !== undefined;
  const worktree = given.worktree || (given.land ?? given.remote) !== undefined || role === "verifier" || keptAside;
  return {
    ...given,
    role,
    worktree,
    harnesses: given.harnesses.map(withAbsoluteProgram),
    repo: realpathSync(given.repo),
  };
}

async function openFor(role: RunnerRole, options: RunnerOptions): Promise<Repository | undefined> {
  if (options.checkout === false || (role === "coordinator" && !options.worktree)) return undefined;
  const local = await openRepository(options.repo, { copy: options.copy });
  const repository = options.remote === undefined ? local : await withRemote(local, options.remote);
  if (options.land !== undefined) {
    await openLandingBranch(repository, options.land);
    if (role === "verifier") await expectLandable(repository, options.land);
  }
  if (options.worktree) await tipOf(repository, options.land);
  else if (options.jobs > 1) warning("Without --worktree the jobs share one checkout, and each other's changes.");
  return repository;
}

async function openRole(
  url: string,
  runner: RunnerState,
  role: RunnerRole,
  given: RunnerOptions,
): Promise<RunnerContext> {
  const options = await settleOptions(given, role);
  const harnesses = new HarnessList(options.harnesses.map(openHarness));
  const repository = await openFor(role, options);
  const folder = workFolder(repository?.root ?? options.repo);
  const outage = new Outage(options.backoff, (reason) => runner.giveUp(reason));
  const context = { url, role, options, runner, harnesses, outage, repository, folder };
  installCommand(folder);
  expectCommand(context);
  return context;
}

async function setUpInPlace(context: RunnerContext): Promise<void> {
  const cwd = context.options.repo;
  const failed = await runSetup(context, { cwd, signal: context.runner.stopped, log: "setup" });
  if (failed && !context.runner.stopped.aborted) throw new UserError(describeExit("--setup", failed));
}

async function runJobs(slots: Slot[], runner: RunnerState): Promise<void> {
  const errors: unknown[] = [];
  const stopAll = (error: unknown): void => {
    errors.push(error);
    runner.stop(messageOf(error));
  };
  await Promise.all(slots.map((slot) => LOOPS[slot.role](slot).catch(stopAll)));
  if (errors.length > 0) throw errors[0];
}

/**
 * Checks a plan and makes ready for it, without touching a task. Its roles run in this process and share its limits.
 *
 * @example
 * const { state, run } = await openRunner({ url, token, maxUsd: 40, roles: [workers, verifier] });
 * await run();
 */
export async function openRunner({ url, token, roles: given, ...limits }: RunnerPlan): Promise<Runner> {
  withhold(token);
  const { agent } = await createClient({ url, token, retries: 3, maxRetryAfterSeconds: 10 }).whoami();
  const state = new RunnerState(limits);
  const roles: RunnerContext[] = [];
  for (const options of given) roles.push(await openRole(url, state, chooseRole(agent, options), options));
  await expectSandbox(roles);

  const run = async (): Promise<void> => {
    const taken: AgentIdentity[] = [];
    const slots: Slot[] = [];
    try {
      if (limits.until) void state.stopAt(limits.until);
      for (const context of roles) {
        const identities = await acquireIdentities({ url, token, agent }, context.role, context.options);
        taken.push(...identities);
        slots.push(...identities.map((identity) => openSlot(context, identity)));
      }
      say("muster", `running as ${slots.map(({ name }) => name).join(", ")}; logs are in ${roles[0]?.folder}/logs`);
      if (slots[0]) void tidyDaily(slots[0]);
      for (const context of roles) if (!context.options.worktree) await setUpInPlace(context);
      await runJobs(slots, state).finally(reportHalts(slots));
    } finally {
      state.stop("it has finished");
      for (const { unlock } of taken) unlock();
    }
  };
  return { state, roles, run };
}
