import { transferOperations } from "../../../../worker/protocol/operations/backup.ts";
import { kebab } from "../../input/flags.ts";
import type { Specs } from "../spec.ts";

export const backupSpecs: Specs = {
  // `muster export` and `muster restore` take these steps in order.
  ...Object.fromEntries(Object.keys(transferOperations).map((name) => [name, { words: `raw ${kebab(name)}` }])),
  prune: { words: "raw prune" },
  goAhead: { examples: ["muster go-ahead"], show: () => ["Once-only effects are allowed again."] },
};
