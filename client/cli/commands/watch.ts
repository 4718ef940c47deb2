import type { Command } from "commander";
import { connect } from "../../common/connect.ts";
import { wholeNumber } from "../../common/option-parsers.ts";
import { print, styled, warn } from "../../common/terminal/print.ts";
import { safeJson } from "../../common/terminal/safe.ts";
import { type EventType, isOutage } from "../../sdk/index.ts";
import { backoffMs, sleep } from "../../sdk/time.ts";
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
  let after = cursor === undefined ? (from ?? head) : undefined;
  warn(
    styled("dim", `Watching ${cursor === undefined ? `after event ${after}` : `from cursor ${cursor}`}. Ctrl-C stops.`),
  );
  for (let outages = 0; ; outages += 1) {
    try {
      for await (const event of board.events({ after, cursor, taskId, type })) {
        print(json ? safeJson(event) : showEvent(event));
        after = event.seq;
        outages = 0;
      }
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (outages === 0) warn(styled("yellow", `${(error as Error).message} Trying again until it is back.`));
      await sleep(backoffMs(outages, 500, 15_000));
    }
  }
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
