import type { Input } from "../../protocol/table.ts";
import type { TaskRow } from "../model.ts";
import type { Proposal } from "../tasks/admission.ts";

/** A fan-out as a proposal. Children take their parent's priority and labels unless they set their own. */
export function fanOut(parent: TaskRow, children: Input<"spawn">["tasks"]): Proposal {
  return {
    entries: children.map(({ priority = parent.priority, labels = parent.labels, ...child }) => ({
      ...child,
      priority,
      labels,
      parent: parent.id,
    })),
    at: (index) => `tasks.${index}.`,
  };
}
