import { confirm } from "@clack/prompts";
import { EXIT } from "../../common/exit-codes.ts";
import { showLive } from "../../common/terminal/live.ts";
import { print, printLines, styled, warn } from "../../common/terminal/print.ts";
import { parseDeadline } from "../../common/times.ts";
import { signInLink } from "../../local/open-console.ts";
import { describeSpend } from "../../night/budget.ts";
import { findConfigFile, readConfig } from "../../night/config/find.ts";
import { readNight } from "../../night/review.ts";
import { type Night, withNight } from "../../night/up.ts";
import { say } from "../../runner/log.ts";
import { stopOnSignals } from "../../runner/main.ts";
import { showNight } from "../views/night.ts";
import { type Standing, showRunning } from "../views/up.ts";
import { hasTerminal, runInit } from "./init.ts";

const REFRESH_MS = 5_000;
const WAITING_SHOWN = 4;

async function confirmCancel(tasks: unknown[]): Promise<boolean> {
  const message = `${tasks.length} open tasks are gone from the backlog. Cancel them?`;
  return hasTerminal() && (await confirm({ message, initialValue: false })) === true;
}

function showTable({ board, project, state }: Night): () => void {
  const standing: Standing = {};
  const refresh = (): Promise<unknown> =>
    Promise.all([
      board.countTasks({ project }, { retries: 0 }),
      board.attention({ project, limit: WAITING_SHOWN }, { retries: 0 }),
    ]).then(
      ([{ counts }, attention]) => Object.assign(standing, { counts, attention }),
      // The runner reports an outage, and the table keeps what it had.
      () => {},
    );
  void refresh();
  const timer = setInterval(refresh, REFRESH_MS);
  const hide = showLive(() => showRunning(state, standing));
  return () => {
    clearInterval(timer);
    hide();
  };
}

async function attend(night: Night): Promise<void> {
  const { state, board, project } = night;
  stopOnSignals(state);
  await night.prepare().catch((error: unknown) => {
    // Ctrl-C ends a check or a probe, which then says nothing of the repository.
    if (!state.stopped.aborted) throw error;
  });
  if (state.stopped.aborted) return say("muster", `stopped before any work: ${state.reason}`);
  // A link signs its reader in, so it stays out of logs.
  const link = process.stdout.isTTY ? (await signInLink(night)).url : night.url;
  print(`The console is at ${link}`, styled("dim", "`muster open` signs you in at any time."));
  await night.run().finally(process.stdout.isTTY ? showTable(night) : undefined);
  say("muster", `stopped after ${describeSpend(state)}${state.failed ? "" : `: ${state.reason}`}`);
  printLines(["", ...showNight(await readNight(board, { project }))]);
  if (!state.failed) return;
  warn([styled("red", "error: "), state.reason]);
  process.exitCode = EXIT.failed;
}

export async function runUp(flags: {
  drain?: boolean;
  until?: Date;
  preflight: boolean;
  sandbox: boolean;
}): Promise<void> {
  if (!findConfigFile()) await runInit({ starting: true });
  const config = await readConfig(findConfigFile() as string);
  const until = flags.until ?? (config.until === undefined ? undefined : parseDeadline(config.until));
  await withNight({ ...config, sandbox: flags.sandbox && config.sandbox }, { ...flags, until, confirmCancel }, attend);
}
