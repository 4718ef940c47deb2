import type { Role } from "../../../worker/protocol/agents.ts";
import type { Allocation } from "../../../worker/protocol/allocations.ts";
import type { Task, Wait } from "../../../worker/protocol/tasks.ts";
import { type Detail, details } from "../../common/terminal/details.ts";
import { relative, spaced } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { describeResult } from "./checks.ts";
import { escalationDetails, headline } from "./tasks.ts";
import { describeWait } from "./waits.ts";

export interface Standing {
  task: Task;
  /** Why no agent that asks for work will take it. */
  unfit?: string;
  /** Its latest allocation. */
  allocation: Allocation | null;
}

/** Why a task stands where it does: itself, and then the tasks that it waits on, nearest first. */
export interface Explanation extends Standing {
  causes: Standing[];
  /** False when more tasks are in the way than were read. */
  complete: boolean;
  /** The roles that claim, of which the board has no active agent. */
  missingRoles: Role[];
}

const hire = (role: Role): string => `The board has no active ${role}: \`muster agent add NAME --role ${role}\`.`;

/** A decision on the task as it was read, so that it cannot land on a later question. */
function deciding(verb: string, { id, etag }: Task, action = ""): string {
  return spaced(`muster ${verb} ${id}`, action, `--if-match ${etag}`);
}

function resolving(task: Task): string {
  const { id, escalation } = task;
  const resolve = (action: string): string => deciding("resolve", task, action);
  const advice: Record<string, string> = {
    question: `\`${resolve("retry")} --guidance ANSWER\``,
    budget: `\`${resolve("retry")} --budget MEASURE=TOTAL\``,
    unverified: `\`${resolve("reverify")}\``,
    changed_checks: `\`${deciding("accept", task)}\` to land it, \`${resolve("retry")} --guidance …\` to send it back`,
    no_change: `\`${deciding("accept", task)}\` if no change is needed, \`${resolve("retry")} --guidance …\` if one is`,
    unsettled_effect: `See \`muster effects --task ${id} --unsettled\`, then \`${resolve("retry")} --happened EFFECT\` (or --no-happened)`,
  };
  return `${advice[escalation?.reason ?? ""] ?? `\`${resolve("retry")} --guidance …\``}, or \`${resolve("cancel")}\`.`;
}

/** What a person can do about a wait. Nothing, where it ends when another task does. */
function remedy({ gate, who, taskId }: Wait, task: Task, missingRoles: Role[]): string | false {
  const amend = `${deciding("amend", task)} --reason …`;
  switch (gate) {
    case "approval":
      return taskId === task.id && `\`${deciding("approve", task)}\`, or \`${deciding("reject", task)}\`.`;
    case "dependency":
      return (
        who === "operator" &&
        `\`${amend} --set-depends-on IDS\` (or --clear dependsOn), or \`${deciding("cancel", task)}\`.`
      );
    case "time":
      return `Wait, or \`${amend} --clear notBefore\`.`;
    case "assignee":
      return `\`muster agent unpause ${task.assignee}\`, or \`${amend} --clear assignee\`.`;
    case "paused":
      return "`muster unpause`.";
    case "capacity":
      return "Wait, or `muster policy set maxActive=N`.";
    case "escalation":
      return resolving(task);
    case "verification":
      if (who === "reporter") return "A reporter or an operator runs `muster fact KEY VALUE`.";
      return (
        who === "verifier" && (missingRoles.includes(who) ? hire(who) : `A verifier runs \`muster claim ${task.id}\`.`)
      );
    default:
      return false;
  }
}

function showStanding({ task, allocation, unfit }: Standing, missingRoles: Role[]): Line[] {
  const live = allocation?.endedAt === null ? allocation : null;
  const ready = task.status === "queued" && task.waitingOn.length === 0;
  const claims = missingRoles.includes("worker")
    ? hire("worker")
    : `${task.assignee ?? "A worker"} runs \`muster claim\`.`;
  const refit = `Correct it with \`muster amend ${task.id}\`, or start an agent that has its labels and skills.`;
  const remedies = ready
    ? [unfit ? refit : claims]
    : task.waitingOn.flatMap((wait) => remedy(wait, task, missingRoles) || []);
  const rows: Detail[] = [
    [
      "waits on",
      ready
        ? (unfit ?? `nothing: claims take priority ${task.priority} by due time, then age.`)
        : task.waitingOn.map(describeWait),
    ],
    [
      "held by",
      live && `${live.agent}, as ${live.kind} allocation ${live.id}, which lapses ${relative(live.expiresAt)}`,
    ],
    ["because", live?.why.summary],
    [
      "last held",
      allocation?.endedAt && `by ${allocation.agent}, ${allocation.endReason} ${relative(allocation.endedAt)}`,
    ],
    ["results", task.verification?.checks.map(describeResult)],
    [
      "unchecked",
      task.result &&
        task.result.how !== "checks" &&
        `It is done by ${task.result.how === "override" ? "an operator's override" : "import"}.`,
    ],
    ...escalationDetails(task.escalation),
    ["next", !live && [...new Set(remedies)]],
  ];
  return [headline(task), ...details(rows).map((line) => ["  ", line].flat())];
}

export function showWhy(explanation: Explanation): Line[] {
  const { causes, complete, missingRoles } = explanation;
  return [
    ...showStanding(explanation, missingRoles),
    ...causes.flatMap((cause) => ["", ...showStanding(cause, missingRoles)]),
    ...(complete ? [] : ["", "More tasks are in its way. Ask why of one of those above."]),
  ];
}
