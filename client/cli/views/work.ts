import type { Directive } from "../../../worker/protocol/allocations.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { details, next } from "../../common/terminal/details.ts";
import { amounts, badge, relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { showResults } from "./checks.ts";
import { headline, showStatus } from "./tasks.ts";
import { showWaits } from "./waits.ts";

/** Each directive as commands, since the reply is all that a model may know of the rules. */
function obey(directive: Directive, id: number): Line {
  const advice: Record<Directive, string> = {
    continue: `Take another step, or run \`muster submit ${id} --summary …\` when the outcome holds.`,
    reread: `Run \`muster reread ${id}\`, then try something else. Writes are refused until you do.`,
    finish: `Take no more steps. Run \`muster submit ${id} --summary …\`, or \`muster escalate ${id} --note …\`.`,
    stop: "Stop working on this task: the allocation has ended.",
  };
  return next(advice[directive] ?? `Run \`muster reread ${id}\`.`);
}

export function showClaim(reply: Output<"claim">): Line[] {
  if (reply.allocation === null) {
    if (reply.ended) return [reply.ended, next("Claim again, with a new --idempotency-key or none.")];
    return ["Nothing to claim.", ...showWaits(reply.waitingOn), next("Wait for work with `muster claim --wait 50`.")];
  }
  const { id, kind, expiresAt } = reply.allocation;
  const advice =
    kind === "verification"
      ? `Judge each pending check: \`muster verdict ${id} --pass CHECK=EVIDENCE\`, or --fail, or --unverified.`
      : `Record each iteration with \`muster step ${id} --set KEY=VALUE\`, and end with \`muster submit ${id} --summary …\`.`;
  return [
    reply.brief.text,
    "",
    next(`${advice} The lease lapses ${relative(expiresAt)} unless renewed: \`muster heartbeat ${id}\`.`),
  ];
}

export function showStep(reply: Output<"step">, { id }: { id: number }): Line[] {
  const { directive, applied, progress, noopStreak, reason, warnings, left } = reply;
  const outcome = progress ? "The step made progress." : `The step was a no-op, number ${noopStreak} in a row.`;
  return [
    [badge(directive), `: ${applied ? outcome : "The step was not applied."}`],
    ...details([
      ["reason", reason],
      ["warning", warnings],
      ["left", amounts(left)],
    ]),
    obey(directive, id),
  ];
}

export function showHeartbeat({ allocation, rereadRequired }: Output<"heartbeat">): Line[] {
  const { id, endReason, expiresAt } = allocation;
  if (endReason !== null) return [`Allocation ${id} has ended (${endReason}).`, next("Stop working on this task.")];
  return [`Allocation ${id} lapses ${relative(expiresAt)}.`, ...(rereadRequired ? [obey("reread", id)] : [])];
}

function showDeferred(): Line[] {
  return ["Noted. The runner does this when you exit.", next("Exit now.")];
}

export function showContinue({ allocation, deferred }: Output<"continue">): Line[] {
  if (deferred) return showDeferred();
  return [
    `No runner holds allocation ${allocation.id}, so nothing will start you again.`,
    next(`Work on, or hand the task over with \`muster release ${allocation.id} --note …\`.`),
  ];
}

export function showLetGo({ task, deferred }: Output<"release">): Line[] {
  return deferred ? showDeferred() : showStatus({ task });
}

export function showSubmit({ task, checks, directive, deferred }: Output<"submit">, { id }: { id: number }): Line[] {
  if (deferred) return showDeferred();
  const over = next(`Allocation ${id} has ended, so stop working on this task.`);
  return [
    ...(checks.length > 0 ? [headline(task), ...showResults(checks)] : showStatus({ task })),
    directive ? obey(directive, id) : over,
  ];
}

export function showVerdict({ task }: Output<"verdict">): Line[] {
  return [headline(task), ...showResults(task.verification?.checks ?? [])];
}
