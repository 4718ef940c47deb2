import { connect } from "../../common/connect.ts";
import { findConnection } from "../../common/connection.ts";
import { print, printJson, warn } from "../../common/terminal/print.ts";
import { newProgress } from "../../common/terminal/progress.ts";
import { countsOf } from "../../importers/counts.ts";
import { type Plan, planImport } from "../../importers/plan.ts";
import { type ReadOptions, readBacklog } from "../../importers/read.ts";
import { counted, describePlan, noteLines, previewLines } from "../../importers/report.ts";
import { type Placed, place, send } from "../../importers/send.ts";
import type { StatusWords } from "../../importers/vocabulary.ts";
import { isOutage } from "../../sdk/index.ts";

export interface ImportOptions extends ReadOptions {
  dryRun?: boolean;
  system?: string;
  status?: StatusWords;
  verbose?: boolean;
  json?: boolean;
}

/** A preview needs no board, but says more with one. */
async function placeIfPossible(plan: Plan, system?: string): Promise<Placed | undefined> {
  if (!findConnection().token) return undefined;
  return place(connect({ retries: 0 }), plan, system).catch((error: unknown) =>
    isOutage(error) ? undefined : Promise.reject(error),
  );
}

function asJson(plan: Plan, outcome: object): object {
  return { format: plan.format, ...outcome, ...countsOf(plan), notes: plan.notes };
}

function opening(plan: Plan): string {
  return `Read as ${plan.format}: ${describePlan(plan)}.`;
}

function systemLines({ system, format }: Placed, options: ImportOptions): string[] {
  if (options.system !== undefined || system === format) return [];
  return [`The board has these ids from another ${format} backlog, so this one's source system is ${system}.`];
}

async function preview(read: Plan, options: ImportOptions): Promise<void> {
  const placed = await placeIfPossible(read, options.system);
  const plan = placed ?? read;
  if (options.json) {
    const tasks = plan.records.map(({ original: _original, ...record }) => record);
    const known = { system: placed?.system ?? options.system ?? plan.format, existing: placed?.existing ?? null };
    printJson({ ...asJson(plan, { dryRun: true, ...known }), tasks });
    return;
  }
  const outcome = placed
    ? `It would add ${counted(plan.records.length - placed.existing, "task")}; the board has ${placed.existing} already.`
    : "No board was at hand to compare with.";
  const all = options.verbose === true;
  const lines = [opening(plan), ...previewLines(plan, all), ...noteLines(plan.notes, all)];
  for (const line of [...lines, ...(placed ? systemLines(placed, options) : [])]) print(line);
  print(`Dry run: nothing was written. ${outcome}`);
}

async function load(plan: Plan, options: ImportOptions): Promise<void> {
  const board = connect();
  const placed = await place(board, plan, options.system);
  const total = placed.records.length;
  const progress = newProgress();
  let reached = 0;
  const created = await send(board, placed, (sent) => {
    reached = sent;
    progress.show(`Importing: ${sent} of ${total} records`);
  }).catch((error: unknown) => {
    progress.clear();
    if (reached > 0) warn(`Stopped after ${reached} of ${total} records. The same command goes on from there.`);
    throw error;
  });
  progress.clear();
  if (options.json) {
    printJson(asJson(placed, { system: placed.system, created, existing: total - created }));
    return;
  }
  const lines = [
    opening(placed),
    ...noteLines(placed.notes, options.verbose === true),
    ...systemLines(placed, options),
  ];
  for (const line of lines) print(line);
  print(`Added ${counted(created, "task")}; the board had ${total - created} already.`);
}

export async function runImport(path: string, options: ImportOptions): Promise<void> {
  const plan = planImport(await readBacklog(path, options), options.status);
  await (options.dryRun ? preview : load)(plan, options);
}
