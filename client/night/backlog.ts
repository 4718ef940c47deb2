import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { count } from "../common/terminal/format.ts";
import { printLines } from "../common/terminal/print.ts";
import { describeSync, noteLines } from "../importers/report.ts";
import { type SyncOptions, syncBacklog } from "../importers/sync/sync.ts";
import { say, warning } from "../runner/log.ts";
import type { Client } from "../sdk/index.ts";
import type { Config } from "./config/find.ts";
import { listOf } from "./roles.ts";

/** Brings the board in step with each backlog. Returns the checklists, by source system, from the repository's root. */
export async function syncBacklogs(
  board: Client,
  config: Config,
  { root, confirmCancel }: { root: string } & Pick<SyncOptions, "confirmCancel">,
): Promise<Map<string, string>> {
  const checklists = new Map<string, string>();
  for (const name of listOf(config.backlog)) {
    const path = resolve(config.dir, name);
    const report = await syncBacklog(board, path, { project: config.project, confirmCancel });
    const { spared, notes } = report;
    say("muster", `${name}: ${describeSync(report)}`);
    printLines(noteLines(notes, false));
    if (spared.length > 0)
      warning(
        `${count(spared.length, "open task")} are gone from ${name}, and stay. \`muster import ${name} --sync\` asks about them.`,
      );
    if (report.format === "checklist") checklists.set(report.system, relative(root, realpathSync(path)));
  }
  return checklists;
}
