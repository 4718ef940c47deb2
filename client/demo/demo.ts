import { join } from "node:path";
import { EXIT } from "../common/exit-codes.ts";
import { packageRoot } from "../common/paths.ts";
import { print, styled } from "../common/terminal/print.ts";
import { type Plan, planImport } from "../importers/plan.ts";
import { readBacklog } from "../importers/read.ts";
import { counted, describePlan } from "../importers/report.ts";
import { place, send } from "../importers/send.ts";
import { type LocalBoard, startBoard } from "../local/server.ts";
import { createClient } from "../sdk/index.ts";
import { drain } from "./drain.ts";
import { Narrator } from "./narrator.ts";
import { invite, showcase, untilStopped } from "./showcase/showcase.ts";

export interface DemoOptions {
  workers?: number;
  verifiers: number;
  pace?: number;
  open?: boolean;
}

const SAMPLE = { workers: 4, paceMs: 150 };
const BACKLOG = { workers: 16, paceMs: 0 };
const NARRATED_RECORDS = 50;

/** Scripts could not meet a file's own checks, so the board's defaults stand in. */
function forScripts(plan: Plan): Plan {
  const records = plan.records.map((record) => ({ ...record, checks: undefined }));
  return { ...plan, records };
}

async function perform(
  board: LocalBoard,
  plan: Plan,
  cast: typeof SAMPLE & { verifiers: number },
  signal: AbortSignal,
): Promise<void> {
  const admin = createClient({ url: board.url, token: board.adminToken });
  // Scripts are far quicker than the models that the default is meant for.
  await admin.updatePolicy({ requestsPerMinute: 1_000_000 });
  await send(admin, await place(admin, forScripts(plan)));
  const crew = `${counted(cast.workers, "worker")}, ${counted(cast.verifiers, "verifier")} and a coordinator`;
  print(`Imported ${describePlan(plan)}.`, `Starting ${crew}.`, "");

  const narrator = new Narrator(plan.records.length <= NARRATED_RECORDS);
  const startedAt = Date.now();
  const drained = await drain(admin, {
    ...{ ...cast, url: board.url, signal },
    onLife: (...change) => narrator.life(...change),
    onEvent: (...read) => narrator.event(...read),
  });
  narrator.sumUp(drained, (Date.now() - startedAt) / 1000);
  if (drained.ledger.faults.length > 0) process.exitCode = EXIT.failed;
}

/** Runs scripted agents on a throwaway board, which is gone when this returns. */
export async function runDemo(file: string | undefined, options: DemoOptions): Promise<void> {
  const plan = planImport(await readBacklog(file ?? join(packageRoot(), "client/demo/sample.csv")));
  const defaults = file === undefined ? SAMPLE : BACKLOG;
  const cast = {
    workers: options.workers ?? defaults.workers,
    verifiers: options.verifiers,
    paceMs: options.pace ?? defaults.paceMs,
  };
  const interrupted = new AbortController();

  print(
    styled("bold", "The agents in this demo are scripted: no model runs, and no real work is done. The board is real."),
  );
  const board = await startBoard();
  // Miniflare's own listener would exit at once, and leave the board's folder behind.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.removeAllListeners(signal).on(signal, () => interrupted.abort());
  try {
    if (options.open && file === undefined) return await showcase(board, interrupted.signal, options.pace);
    if (options.open) await invite(board);
    await perform(board, plan, cast, interrupted.signal);
    if (options.open) await untilStopped(interrupted.signal);
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
    process.exitCode = EXIT.failed;
  } finally {
    await board.stop();
  }
}
