import type { Flag } from "../../input/flags.ts";
import { append, parseNumber } from "../../input/values.ts";
import { showStatus } from "../../views/tasks.ts";
import type { Specs } from "../spec.ts";
import { taskFields } from "./tasks.ts";

const reason = { about: "Why, for the record." };
const decision = { fields: { reason }, show: showStatus } as const;

/** A flag that drops what was there says so in its name. */
function replacing(name: string): { name: string; about: string } {
  return { name: `set-${name}`, about: "Replaces the whole list." };
}

function settling(name: string, happened: boolean): Flag {
  return {
    name,
    value: "effect",
    description: `Settle this effect as one that ${happened ? "happened" : "did not happen"}. Repeatable.`,
    repeats: true,
    apply: (input, text) => append(input, "effects", { id: parseNumber(text), happened }),
  };
}

export const decisionSpecs: Specs = {
  approve: { ...decision, examples: ["muster approve 12"] },
  reject: { ...decision, examples: ['muster reject 12 --reason "Not this quarter."'] },
  cancel: { ...decision, examples: ['muster cancel 12 --reason "The feature was dropped."'] },
  amend: {
    ...decision,
    examples: [
      'muster amend 12 --reason "Legal asked." --constraint "Keep the licence header."',
      'muster amend 12 --reason "It is urgent." --priority 0 --clear notBefore',
    ],
    fields: {
      ...taskFields,
      reason,
      budget: { about: "New totals." },
      addConstraints: { name: "constraint", about: "Add a constraint to those it has." },
      constraints: replacing("constraint"),
      checks: replacing("check"),
      scope: replacing("scope"),
      watch: replacing("watch"),
      protect: replacing("protect"),
      mayChange: replacing("may-change"),
      requires: replacing("requires"),
      labels: replacing("label"),
      dependsOn: replacing("depends-on"),
    },
    clears: true,
  },
  merge: { ...decision, examples: ["muster merge 13 --into 12"] },
  unmerge: { ...decision, examples: ["muster unmerge 13"] },
  resolve: {
    ...decision,
    examples: [
      'muster resolve 12 retry --guidance "Use the staging database." --budget steps=200',
      "muster resolve 12 retry --happened 3",
    ],
    positionals: ["id", "action"],
    fields: { reason, effects: false },
    flags: [settling("happened", true), settling("no-happened", false)],
    variants: [
      {
        words: "accept",
        summary: "Let held work land as it is, though it changed its checks or changed nothing.",
        examples: ["muster accept 12"],
        positionals: ["id"],
        fixed: { action: "accept" },
        fields: { reason, action: false, guidance: false, effects: false },
        show: showStatus,
      },
    ],
  },
};
