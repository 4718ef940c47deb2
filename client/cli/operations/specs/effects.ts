import { showEffects, showRequested, showSettled } from "../../views/effects.ts";
import type { Specs } from "../spec.ts";

export const effectSpecs: Specs = {
  requestEffect: {
    words: "effect",
    examples: ["muster effect payments:refunds --once-key refund-1182 --allocation 7"],
    positionals: ["target"],
    show: showRequested,
    declines: ({ allowed }) => !allowed,
  },
  settleEffect: {
    words: "settle",
    examples: [`muster settle 3 --happened --result '{"refund":"re_81"}'`, "muster settle 3 --no-happened"],
    fields: { happened: { about: "Whether it happened. Only one that did not frees its once key." } },
    show: showSettled,
  },
  listEffects: {
    words: "effects",
    examples: ["muster effects --unsettled"],
    fields: {
      taskId: { about: "Only this task's." },
      onceKey: { about: "Only those with this key." },
      unsettled: { about: "Only once-only effects that nobody has settled." },
    },
    show: showEffects,
  },
};
