import { showFact, showFacts } from "../../views/facts.ts";
import type { Specs } from "../spec.ts";

export const factSpecs: Specs = {
  reportFact: {
    words: "fact",
    examples: ["muster fact orders/1182 CONFIRMED", "muster fact coverage 0.91 --version 204"],
    positionals: ["key", "value"],
    show: showFact,
  },
  listFacts: {
    words: "facts",
    examples: ["muster facts orders/"],
    positionals: ["prefix"],
    fields: { prefix: { about: "Only keys that start with this." } },
    show: showFacts,
  },
};
