import type { Command } from "commander";
import { connect } from "../../common/connect.ts";
import { wholeNumber } from "../../common/option-parsers.ts";
import { print, styled, warn } from "../../common/terminal/print.ts";
import { safeJson } from "../../common/terminal/safe.ts";
import type { EventType } from "../../sdk/index.ts";
import { defineCommand } from "../define.ts";
import { showEvent } from "../views/events.ts";

interface WatchOptions {
  after?: number;
  cursor?: string;
  task?: number;
  type?: EventType;
  json?: boolean;
}

async function watch({ after: from, cursor, task: taskId, type, json }: WatchOptions): Promise<void> {
  const board = connect();
  // Only this first read gives up on an outage, so a wrong address is reported and a restart is waited out.
  const { head } = await board.listEvents({ after: from, cursor, taskId, type, limit: 1 });
  const after = cursor === undefined ? (from ?? head) : undefined;
  warn(
    styled("dim", `Watching ${cursor === undefined ? `after event ${after}` : `from cursor ${cursor}`}. Ctrl-C stops.`),
  );
  const onError = (error: unknown): void =>
    warn(styled("yellow", `${(error as Error).message} Trying again until it is back.`));
  for await (const event of board.events({ after, cursor, taskId, type, onError }))
    print(json ? safeJson(event) : showEvent(event));
}

export function watchCommand(program: Command): void {
  defineCommand(program, {
    usage: "watch",
    summary: "Follow the event log as it grows.",
    examples: ["muster watch", "muster watch --type task.escalated --cursor pager --json"],
  })
    .option("--after <seq>", "Start after this event; 0 replays the log. From now on by default.", wholeNumber(0))
    .option("--cursor <name>", "Start from this saved cursor, and save it after each event.")
    .option("--task <id>", "Only this task's events.", wholeNumber(1))
    .option("--type <type>", "Only this type, such as task.done.")
    .option("--json", "Print each event as one line of JSON.")
    .action(watch);
}
