import { createInterface } from "node:readline/promises";
import { connect } from "../../common/connect.ts";
import { findConnection } from "../../common/connection.ts";
import { print, printJson, warn } from "../../common/terminal/print.ts";
import { newProgress } from "../../common/terminal/progress.ts";
import { safeLine } from "../../common/terminal/safe.ts";
import { UserError } from "../../common/user-error.ts";
import { countsOf } from "../../importers/counts.ts";
import { type Plan, planImport } from "../../importers/plan.ts";
import { type ReadOptions, readBacklog } from "../../importers/read.ts";
import {
  counted,
  describeCounts,
  describePlan,
  describeSync,
  noteLines,
  previewLines,
  stepLines,
} from "../../importers/report.ts";
import { type Destination, type Placed, place, send } from "../../importers/send.ts";
import type { Step } from "../../importers/sync/apply.ts";
import { syncBacklog } from "../../importers/sync/sync.ts";
import type { StatusWords } from "../../importers/vocabulary.ts";
import { projectHere } from "../../night/config/find.ts";
import { isOutage } from "../../sdk/index.ts";

export interface ImportOptions extends ReadOptions, Destination {
  sync?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  status?: StatusWords;
  verbose?: boolean;
  json?: boolean;
}

const TASKS_SHOWN = 20;

/** A preview needs no board, but says more with one. */
async function placeIfPossible(plan: Plan, to: Destination): Promise<Placed | undefined> {
  if (!findConnection().token) return undefined;
  return place(connect({ retries: 0 }), plan, to).catch((error: unknown) =>
    isOutage(error) ? undefined : Promise.reject(error),
  );
}

function asJson(plan: Plan, outcome: object): object {
  return { format: plan.format, ...outcome, ...countsOf(plan), notes: plan.notes };
}

function opening(plan: Plan): string {
  return `Read as ${plan.format}: ${describePlan(plan)}.`;
}

function systemLines({ system, format }: Pick<Placed, "system" | "format">, options: ImportOptions): string[] {
  if (options.system !== undefined || system === format) return [];
  return [`The board has these ids from another ${format} backlog, so this one's source system is ${system}.`];
}

async function preview(read: Plan, options: ImportOptions): Promise<void> {
  const placed = await placeIfPossible(read, options);
  const existing = placed?.records.filter(({ id }) => placed.onBoard.has(id)).length ?? null;
  const plan = placed ?? read;
  if (options.json) {
    const tasks = plan.records.map(({ original: _original, ...record }) => record);
    const known = { system: placed?.system ?? options.system ?? plan.format, existing };
    printJson({ ...asJson(plan, { dryRun: true, ...known }), tasks });
    return;
  }
  const outcome =
    existing !== null
      ? `It would add ${counted(plan.records.length - existing, "task")}; the board has ${existing} already.`
      : "No board was at hand to compare with.";
  const all = options.verbose === true;
  const lines = [opening(plan), ...previewLines(plan, all), ...noteLines(plan.notes, all)];
  for (const line of [...lines, ...(placed ? systemLines(placed, options) : [])]) print(line);
  print(`Dry run: nothing was written. ${outcome}`);
}

async function load(plan: Plan, options: ImportOptions): Promise<void> {
  const board = connect();
  const placed = await place(board, plan, options);
  const total = placed.records.length;
  const progress = newProgress();
  let reached = 0;
  const { created } = await send(board, placed, (sent) => {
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

async function confirmCancel(tasks: Step[]): Promise<boolean> {
  const what = `This sync would cancel ${counted(tasks.length, "task")}`;
  for (const { taskId, title } of tasks.slice(0, TASKS_SHOWN)) warn(`  ${taskId} ${safeLine(title).slice(0, 120)}`);
  if (!process.stdin.isTTY || process.stdin.readableEnded)
    throw new UserError(`${what}, so nothing was changed. If the list is right, pass --yes.`);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(`${what}. Cancel them? [y/N] `).finally(() => prompt.close());
  return /^y(es)?$/i.test(answer.trim());
}

async function runSync(path: string, options: ImportOptions): Promise<void> {
  const report = await syncBacklog(connect(), path, {
    ...options,
    confirmCancel: options.yes ? () => true : confirmCancel,
  });
  if (options.json) return printJson({ ...report, dryRun: options.dryRun });
  const all = options.verbose === true;
  print(`Read as ${report.format}: ${describeCounts(report)}.`);
  for (const line of [
    ...stepLines(report.steps, all),
    ...noteLines(report.notes, all),
    ...systemLines(report, options),
  ])
    print(line);
  if (report.spared.length > 0)
    print(`Left ${counted(report.spared.length, "task")} open that the list no longer has.`);
  print(`${options.dryRun ? "Dry run: nothing was written. It would be" : "Synced"}: ${describeSync(report)}.`);
}

export async function runImport(path: string, given: ImportOptions): Promise<void> {
  const options = { ...given, project: given.project ?? (await projectHere()) };
  if (options.sync) return runSync(path, options);
  const plan = planImport(await readBacklog(path, options), options.status);
  await (options.dryRun ? preview : load)(plan, options);
}
