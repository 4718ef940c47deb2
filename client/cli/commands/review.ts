import type { Command } from "commander";
import { connect } from "../../common/connect.ts";
import { wholeNumber } from "../../common/option-parsers.ts";
import type { LogOptions, ReviewOptions } from "../actions/review.ts";
import { defineCommand } from "../define.ts";
import { pastValue } from "../input/times.ts";

/** A follower is left running, so it waits out a restart of the board. */
const PATIENT = { retries: 20 };

export function reviewCommands(program: Command): void {
  const actions = () => import("../actions/review.ts");

  defineCommand(program, {
    usage: "review",
    summary: "Show what landed in the night, what it cost and what waits for you. On a terminal, go through it.",
    examples: ["muster review", "muster review --since 3d --no-walk"],
  })
    .option("--since <when>", "Begin here, such as 22:00 or 3d, and not after the last long break.", pastValue)
    .option("--project <name>", "That of muster.yaml by default; - is the whole board.")
    .option("--no-walk", "Print the summary, and ask nothing.")
    .option("--json", "Print the summary as JSON.")
    .action(async (options: ReviewOptions) => (await actions()).review(options));

  defineCommand(program, {
    usage: "diff",
    summary: "Show the change that a task last submitted.",
    examples: ["muster diff 12"],
  })
    .argument("<id>", "Task id.", wholeNumber(1))
    .option("--json", "Print it as JSON, with null where parts are left out.")
    .action(async (id: number, { json }) => (await actions()).printDiff(connect(), id, json));

  defineCommand(program, {
    usage: "log",
    summary: "Show what the agents did on a task, run by run.",
    examples: ["muster log 12", "muster log 12 --follow"],
  })
    .argument("<id>", "Task id.", wholeNumber(1))
    .option("-f, --follow", "Go on printing until the task is finished or held.")
    .option("--full", "Do not shorten prompts, calls and results.")
    .option("--json", "Print each entry as one line of JSON.")
    .action(async (id: number, options: LogOptions) =>
      (await actions()).printLog(connect(options.follow ? PATIENT : {}), id, options),
    );
}
