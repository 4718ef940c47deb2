import { confirm, isCancel, select, text } from "@clack/prompts";
import { REVIEW_LIMITS } from "../../../worker/protocol/review.ts";
import { connect } from "../../common/connect.ts";
import { print, printJson, printLines, styled, warn } from "../../common/terminal/print.ts";
import { safeJson, safeLine } from "../../common/terminal/safe.ts";
import { UserError } from "../../common/user-error.ts";
import { readDiff, readRuns } from "../../night/attachments.ts";
import { readNight } from "../../night/review.ts";
import { type Outcome, type Reviewer, stopsOf, walkThrough } from "../../night/walk.ts";
import type { Client } from "../../sdk/index.ts";
import { chosenProject } from "../operations/project.ts";
import { showFollowUp } from "../views/follow-ups.ts";
import { showNextSteps, showNight, showStop } from "../views/night.ts";
import { showDiff, showRunPart } from "../views/run-records.ts";

export interface ReviewOptions {
  since?: string;
  project?: string;
  walk: boolean;
  json?: boolean;
}

export interface LogOptions {
  follow?: boolean;
  full?: boolean;
  json?: boolean;
}

async function nothingKept(board: Client, id: number, what: string): Promise<UserError> {
  const { attachmentDays } = (await board.getPolicy()).policy;
  return new UserError(
    `Task ${id} has no ${what}. A runner attaches them, and the board keeps them for ${attachmentDays} days.`,
  );
}

export async function printDiff(board: Client, id: number, json = false): Promise<void> {
  const diff = await readDiff(board, id);
  if (!diff) throw await nothingKept(board, id, "diffs");
  if (json) printJson(diff);
  else if (diff.stretches.length === 0) warn(`Task ${id} changed no file.`);
  else printLines(showDiff(diff.stretches));
}

export async function printLog(board: Client, id: number, { follow, full, json }: LogOptions = {}): Promise<void> {
  let found = false;
  for await (const part of readRuns(board, id, { follow })) {
    found = true;
    printLines(json ? part.items.map((item) => safeJson({ run: part.run, ...item })) : showRunPart(part, full));
  }
  if (!found) throw await nothingKept(board, id, "transcripts");
}

function report(outcome: Outcome): void {
  if ("refused" in outcome)
    warn([styled("red", "Nothing was done. "), `${outcome.refused.detail} ${outcome.refused.hint}`]);
  else if ("decided" in outcome) print(`Task ${outcome.id} is ${outcome.decided.task.status}.`);
  else printLines(showFollowUp(outcome.id, outcome.followUp));
}

function atTerminal(board: Client): Reviewer {
  const unlessCancelled = <Answer>(answer: Answer | symbol): Answer | undefined =>
    isCancel(answer) ? undefined : (answer as Answer);
  const goOn = (error: unknown): void => {
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
  };
  return {
    introduce: (stop, place) => printLines(showStop(stop, place)),
    async choose(labels) {
      const options = labels.map((label, value) => ({ label: safeLine(label), value }));
      return unlessCancelled<number>(await select({ message: "What now? Esc ends the review.", options }));
    },
    async ask(message, optional = false) {
      const validate = (answer = ""): string | undefined => {
        if (answer.length > REVIEW_LIMITS.remarkChars) return `Use at most ${REVIEW_LIMITS.remarkChars} characters.`;
        return optional || answer.trim() ? undefined : "Write something, or press Esc.";
      };
      return unlessCancelled<string>(await text({ message, validate }))?.trim();
    },
    confirm: async (message) => (await confirm({ message, initialValue: false })) === true,
    showDiff: (id) => printDiff(board, id).catch(goOn),
    showLog: (id) => printLog(board, id).catch(goOn),
    report,
  };
}

export async function review({ since, project: named, walk, json }: ReviewOptions): Promise<void> {
  const project = await chosenProject(named);
  const board = connect();
  const night = await readNight(board, { since, project });
  if (json) return printJson(night);
  printLines(showNight(night));
  const stops = stopsOf(night);
  if (!walk || stops.length === 0 || !process.stdin.isTTY || !process.stdout.isTTY) return;
  if ((await board.whoami()).agent.role !== "operator") return;
  print("");
  if ((await confirm({ message: "Go through them one by one?" })) !== true) return;
  await walkThrough(board, stops, atTerminal(board));
  printLines(showNextSteps(await readNight(board, { since: night.since, project })));
}
