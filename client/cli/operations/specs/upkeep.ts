import { transferOperations } from "../../../../worker/protocol/operations/upkeep.ts";
import { count } from "../../../common/terminal/format.ts";
import { kebab } from "../../input/flags.ts";
import type { Specs } from "../spec.ts";

export const upkeepSpecs: Specs = {
  // `muster export` and `muster restore` take these steps in order.
  ...Object.fromEntries(Object.keys(transferOperations).map((name) => [name, { words: `raw ${kebab(name)}` }])),
  goAhead: { examples: ["muster go-ahead"], show: () => ["Once-only effects are allowed again."] },
  testWebhook: {
    words: "webhook test",
    examples: ["muster webhook test"],
    show: ({ delivered, detail }) => [`${delivered ? "Delivered." : "Not delivered."} ${detail}`],
    declines: ({ delivered }) => !delivered,
  },
  sweep: {
    examples: ["muster sweep"],
    show: ({ settled, probed, forgotten }) => [
      `Dealt with ${count(settled, "task")} whose lease or time had run out.`,
      `Ran the http checks of ${count(probed, "task")}.`,
      `Forgot ${count(forgotten, "idempotency record")}.`,
    ],
  },
};
