import type { NightTask } from "../../../worker/protocol/review.ts";
import { isHold } from "../../../worker/protocol/tasks.ts";
import { details } from "../../common/terminal/details.ts";
import { count, relative } from "../../common/terminal/format.ts";
import { type Line, type Styled, styled } from "../../common/terminal/print.ts";
import { safeLine } from "../../common/terminal/safe.ts";
import { table } from "../../common/terminal/table.ts";
import { PULL_BRANCH } from "../../git/branches.ts";
import type { Delivery, Review } from "../../night/review.ts";
import type { Stop, Waiting } from "../../night/walk.ts";

const ASK_CHARS = 300;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** Such as `$1.20, 340K tokens`. People who pay by subscription may have no dollars to show. */
export function cost({ usd, tokens }: { usd: number; tokens: number }): string {
  return [(usd > 0 || tokens === 0) && `$${usd.toFixed(2)}`, tokens > 0 && `${compact.format(tokens)} tokens`]
    .filter(Boolean)
    .join(", ");
}

function standing({ followUp, result, reverts }: NightTask): Styled {
  if (!followUp)
    return reverts ? styled("dim", "revert") : styled("green", result?.how === "checks" ? "verified" : "unchecked");
  const [pending, past] = followUp.kind === "revert" ? ["to revert", "reverted"] : ["sent back", "reworked"];
  return styled("yellow", `${followUp.status === "done" ? past : pending} (${followUp.id})`);
}

function showLanded(landed: NightTask[]): Line[] {
  const rows = landed.map((task) => [task.id, standing(task), cost(task.spent), task.title]);
  return rows.length > 0 ? ["", styled("bold", "Landed"), ...table(["ID", "STATE", "COST", "TITLE"], rows)] : [];
}

function commandFor(item: Waiting): string {
  const { kind, taskId, task, reason } = item;
  const seen = ` --if-match ${task?.etag}`;
  if (!task || item.taskIds) return "muster attention";
  if (kind === "proposal") return `muster approve ${taskId}${seen}`;
  if (isHold(reason)) return `muster diff ${taskId}, then muster accept ${taskId}${seen}`;
  if (kind === "question") return `muster send-back ${taskId} "your answer"${seen}`;
  const retried = kind === "escalation" && ["attempts", "noop_streak", "gave_up"].includes(reason ?? "");
  return retried
    ? `muster log ${taskId}, then muster send-back ${taskId} "what to change"${seen}`
    : `muster why ${taskId}`;
}

function showWaiting(item: Waiting): Line[] {
  const { taskId, title, detail, question } = item;
  const ask = safeLine(question?.text ?? detail);
  const options = question?.options?.map(safeLine).join(" | ");
  return [
    [styled("yellow", taskId === undefined ? "" : `${taskId}  `), safeLine(title)],
    `    ${ask.length > ASK_CHARS ? `${ask.slice(0, ASK_CHARS).toWellFormed()}…` : ask}`,
    ...(options ? [`    Options: ${options}`] : []),
    styled("dim", `    ${commandFor(item)}`),
  ];
}

function taking({ branch, state }: Delivery): string {
  // It comes from the board, and this line is for pasting into a shell.
  const word = /^\w[\w./-]*$/.test(branch) ? branch : `'refs/heads/${safeLine(branch).replaceAll("'", "'\\''")}'`;
  if (state === "merged") return `Your checkout has all that landed on ${word}.`;
  return state === "here"
    ? `Take the work with \`git merge ${word}\`.`
    : `Take the work with \`git merge ${word}\`, where the runner ran, or fetch that branch first.`;
}

/** What to do now. */
export function showNextSteps({ open, landed, deliveries }: Review): Line[] {
  const underWay = open.active + open.verifying;
  const unchanged = landed.filter(({ followUp }) => followUp && followUp.status !== "done").map(({ id }) => id);
  const offered = deliveries.filter(({ branch }) => branch.startsWith(PULL_BRANCH));
  const steps = [
    ...(underWay > 0 ? [`${count(underWay, "task")} still under way. \`muster log ID --follow\` shows one.`] : []),
    ...(open.queued > 0 && underWay === 0 ? [`${count(open.queued, "task")} queued. \`muster up\` goes on.`] : []),
    ...deliveries.filter((delivery) => !offered.includes(delivery)).map(taking),
    ...(offered.length > 0 ? [`Review and merge ${count(offered.length, "pull request")} on GitHub.`] : []),
    ...(unchanged.length > 0
      ? [`What you sent back or reverted is still in, as it landed: ${unchanged.join(", ")}.`]
      : []),
  ];
  return steps.length > 0 ? ["", ...details([["next", steps]])] : [];
}

/** The night on one screen. */
export function showNight(review: Review): Line[] {
  const { since, project, landed, waiting, spent, complete } = review;
  const counts = `${landed.length} landed, ${waiting.length} waiting for you, ${cost(spent)}`;
  return [
    [styled("bold", `The night${project ? ` on ${project}` : ""}`), `, begun ${relative(since)}: ${counts}`],
    ...(complete ? [] : [styled("yellow", "The lists are cut. `muster tasks` and `muster attention` have the rest.")]),
    ...showLanded(landed),
    ...(waiting.length > 0 ? ["", styled("bold", "Waiting for you"), ...waiting.flatMap(showWaiting)] : []),
    ...showNextSteps(review),
  ];
}

/** One stop of the walk, with its question or its summary whole. */
export function showStop({ task, waiting }: Stop, place: { number: number; of: number }): Line[] {
  return [
    "",
    [styled("dim", `${place.number}/${place.of}  `), styled("bold", `Task ${task.id}: ${safeLine(task.title)}`)],
    ...details([
      ["waits", !waiting?.question && waiting?.detail],
      ["asks", waiting?.question?.text],
      ["suggests", waiting?.question?.recommendation],
      ["summary", task.result?.summary],
      ["cost", cost(task.spent)],
    ]),
  ];
}
