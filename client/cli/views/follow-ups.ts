import type { BuiltOn } from "../../../worker/protocol/review.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { next } from "../../common/terminal/details.ts";
import { type Line, styled } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

function showBuiltOn(id: number, builtOn: BuiltOn[]): Line[] {
  if (builtOn.length === 0) return [`No task that landed later built on task ${id}.`];
  const how = ({ dependsOn, paths }: BuiltOn): string =>
    [dependsOn && "depends on it", paths.length > 0 && `also changed ${paths.slice(0, 3).join(", ")}`]
      .filter(Boolean)
      .join("; ");
  return [
    styled(
      "yellow",
      `These landed later and built on task ${id}. They stay in, and the checks run on them without it.`,
    ),
    ...table(
      ["ID", "HOW", "TITLE"],
      builtOn.map((task) => [task.id, how(task), task.title]),
    ),
  ];
}

/** What a send-back or a revert of task `id` has set going. */
export function showFollowUp(id: number, reply: Output<"sendBack"> & { builtOn?: BuiltOn[] }): Line[] {
  const { task, heldUp, builtOn } = reply;
  const taken = task.reverts?.join(", ");
  const what =
    task.id === id
      ? `Task ${id} is ${task.status}, with your remark in its brief.`
      : builtOn
        ? `Task ${task.id} will take out the work of ${task.reverts?.length === 1 ? "task" : "tasks"} ${taken}.`
        : `Task ${task.id} will rework task ${id}, with your remark in its brief.`;
  const waits = builtOn
    ? "These open tasks depend on it, and now ask whether to go on"
    : "These open tasks wait for that";
  return [
    what,
    ...(builtOn ? showBuiltOn(id, builtOn) : []),
    ...(heldUp.length > 0 ? [`${waits}: ${heldUp.join(", ")}.`] : []),
    next("The next `muster up` carries it out."),
  ];
}
