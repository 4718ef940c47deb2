import { savedAdminToken } from "../common/admin-token.ts";
import { requireConnection } from "../common/connect.ts";
import { DEFAULT_PORT, findConnection } from "../common/connection.ts";
import { tryLock } from "../common/locks.ts";
import { savedLogin } from "../common/saved-login.ts";
import { count } from "../common/terminal/format.ts";
import { UserError } from "../common/user-error.ts";
import type { SyncOptions } from "../importers/sync/sync.ts";
import { keepLocalBoard } from "../local/shared-board.ts";
import { messageOf, say, warning } from "../runner/log.ts";
import { openRunner, type Runner } from "../runner/runner.ts";
import type { RunnerContext } from "../runner/slot.ts";
import type { RunnerState } from "../runner/state.ts";
import { type Client, createClient } from "../sdk/index.ts";
import { keepAwake } from "./awake.ts";
import { syncBacklogs } from "./backlog.ts";
import { describeSpend, nightBudget } from "./budget.ts";
import type { Config } from "./config/find.ts";
import { openGitHub } from "./github.ts";
import { expectGreenBase, expectHarnessesAnswer } from "./preflight.ts";
import { applyConfig } from "./project.ts";
import { homeOf, type NightRecord, readRecord, recordPath, saveRecord, unfinishedNight } from "./record.ts";
import { listOf, rolesOf } from "./roles.ts";

export interface UpOptions extends Pick<SyncOptions, "confirmCancel"> {
  drain?: boolean;
  until?: Date;
  preflight: boolean;
}

/** A night that is ready to run. */
export interface Night {
  url: string;
  token: string;
  board: Client;
  project: string;
  startedAt: string;
  /** Stop it here, and read its spend and what each job is doing. */
  state: RunnerState;
  /** Checks what would waste the night, and loads the backlog. */
  prepare: () => Promise<void>;
  /** Works until the night is over, or is stopped. */
  run: () => Promise<void>;
}

const SAVE_MS = 500;

/** The board that the environment or a login names, or else the local one, which is kept up until `stop`. */
async function openBoard(): Promise<{ url: string; token: string; stop?: () => Promise<void> }> {
  const { url, tokenFrom } = findConnection();
  const named = process.env.MUSTER_URL || process.env.MUSTER_TOKEN !== undefined || savedLogin();
  if (named && tokenFrom !== "local") return requireConnection();
  const local = await keepLocalBoard(DEFAULT_PORT, tokenFrom === "local" ? url : undefined);
  return { ...local, token: savedAdminToken() as string };
}

async function openRecord({ project, dir }: Config): Promise<Required<NightRecord>> {
  const [earlier, home] = [readRecord(project), await homeOf(dir)];
  if (earlier && earlier.home !== home) {
    throw new UserError(
      `Another repository uses the project name ${project}. Set another \`project\` in muster.yaml, or delete ${recordPath(project)} if it is this one with a new history.`,
    );
  }
  const resumed = unfinishedNight(earlier);
  if (resumed)
    say(
      "muster",
      `taking up the night that began at ${new Date(resumed.startedAt).toLocaleString()}, which has spent ${describeSpend(resumed.spent)}`,
    );
  const night = resumed ?? { startedAt: new Date().toISOString(), spent: { tokens: 0, usd: 0 } };
  return { home, constraints: earlier?.constraints ?? [], night };
}

/** Saves what the night has spent as it goes, so that a restart cannot spend it again. */
async function runRecorded({ state, run }: Runner, project: string, record: Required<NightRecord>): Promise<void> {
  const save = (): void => {
    record.night.spent = { tokens: state.tokens, usd: state.usd };
    saveRecord(project, record);
  };
  save();
  const timer = setInterval(
    () => (state.tokens !== record.night.spent.tokens || state.usd !== record.night.spent.usd) && save(),
    SAVE_MS,
  );
  const letSleep = keepAwake(() => warning("This machine could not be kept awake. The night pauses while it sleeps."));
  try {
    await run();
  } finally {
    clearInterval(timer);
    letSleep();
    save();
  }
}

async function openNight(
  config: Config,
  options: UpOptions,
  { url, token }: { url: string; token: string },
): Promise<Night> {
  const { project } = config;
  const board = createClient({ url, token });
  const { agent } = await board.whoami();
  if (agent.role !== "operator")
    throw new UserError(
      `\`muster up\` needs an operator's token, and this is that of the ${agent.role} ${agent.name}.`,
    );
  const record = await openRecord(config);
  const budget = nightBudget(config.budget);
  const checklists = new Map<string, string>();
  const limits = {
    drain: options.drain,
    waitsForRetries: true,
    until: options.until,
    maxUsd: budget.night.usd,
    maxTokens: budget.night.tokens,
  };
  const github = await openGitHub(board, config);
  const runner = await openRunner({ url, token, roles: rolesOf(config, checklists, github), ...limits });
  const { state, roles } = runner;
  state.countSpend(record.night.spent);
  const verifier = roles.find(({ role }) => role === "verifier") as RunnerContext;
  const source = budget.assumed ? " (the default: set `budget` in muster.yaml)" : "";
  say(
    "muster",
    `budget: ${describeSpend(budget.night)} for the night, ${describeSpend(budget.task)} for each task${source}`,
  );

  const prepare = async (): Promise<void> => {
    if (options.preflight && !state.capped) {
      await expectGreenBase(verifier, listOf(config.check));
      await expectHarnessesAnswer(roles, (spent) => board.reportSpend({ project, spent }));
    }
    if (state.stopped.aborted) return;
    const amended = await applyConfig(board, config, record.constraints);
    record.constraints = listOf(config.constraints);
    // Should the backlog be refused, the next start must still know these from rules that were set on the board.
    saveRecord(project, { ...record, night: readRecord(project)?.night });
    if (amended > 0) say("muster", `${count(amended, "open task")} took the changes to muster.yaml`);
    const lists = await syncBacklogs(board, config, { ...options, root: verifier.repository?.root ?? config.dir });
    for (const [system, path] of lists) checklists.set(system, path);
    await github?.round();
  };
  const run = async (): Promise<void> => {
    const work = (): Promise<void> => runRecorded(runner, project, record);
    if (!github) await work();
    else if (!(await github.during(work)))
      warning("GitHub is not in step yet. The next `muster up` does what is left.");
    // A night that was cut off goes on at the next start.
    if (state.interrupted || state.failed) return;
    saveRecord(project, { ...record, night: undefined });
    await board
      .postNight({ project, since: record.night.startedAt })
      .catch((error: unknown) => warning(messageOf(error)));
  };
  return { url, token, board, project, startedAt: record.night.startedAt, state, prepare, run };
}

/** Opens the board and the night of a muster.yaml for `use`. Nothing that it started is left running afterwards. */
export async function withNight(
  config: Config,
  options: UpOptions,
  use: (night: Night) => Promise<void>,
): Promise<void> {
  const unlock = tryLock(`${recordPath(config.project)}.lock`);
  if (!unlock)
    throw new UserError(
      `\`muster up\` is running for ${config.project} already. \`muster review\` shows how far it is.`,
    );
  try {
    const board = await openBoard();
    await openNight(config, options, board).then(use).finally(board.stop);
  } finally {
    unlock();
  }
}
