import { count } from "../../../common/terminal/format.ts";
import type { Specs } from "../spec.ts";

export const sweepSpecs: Specs = {
  sweep: {
    examples: ["muster sweep"],
    show: ({ settled, probed, forgotten }) => [
      `Dealt with ${count(settled, "task")} whose lease or time had run out.`,
      `Ran the http checks of ${count(probed, "task")}.`,
      `Forgot ${count(forgotten, "idempotency record")}.`,
    ],
  },
};
