import type { Input, Output } from "../../../../worker/protocol/table.ts";
import { UserError } from "../../../common/user-error.ts";
import type { Flag } from "../../input/flags.ts";
import { append, parseNumber } from "../../input/values.ts";
import { showDecided, showStatus } from "../../views/tasks.ts";
import type { Spec, Specs } from "../spec.ts";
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

type Several = Input<"approve"> & { others?: number[] };

/** Lets a decision's command take several ids, which then go as one `decide`. */
function several(action: "approve" | "reject" | "cancel"): Spec<Input<"approve">, Output<"approve">> {
  const spec: Spec<Input<"approve">, Output<"approve"> | Output<"decide">> = {
    fields: { reason, ifMatch: { about: "The etag that you read; for several tasks, one for each, with commas." } },
    rest: {
      name: "id",
      value: "id",
      description: "More tasks. All are decided, or none.",
      repeats: true,
      apply: (input, text) => append(input, "others", parseNumber(text)),
    },
    send(board, { others, ...input }: Several, call) {
      if (!others) return board[action](input, call);
      const { id, ifMatch, ifVersion, ...rest } = input;
      if (ifVersion !== undefined) throw new UserError("--if-version is for one task. Use --if-match.");
      return board.decide({ ...rest, action, ids: [id, ...others], ifMatch: ifMatch?.split(",") }, call);
    },
    show: (reply) => ("decided" in reply ? showDecided(reply) : showStatus(reply)),
  };
  // Only its own `show` reads the reply.
  return spec as Spec<Input<"approve">, Output<"approve">>;
}

export const decisionSpecs: Specs = {
  approve: { ...several("approve"), examples: ["muster approve 12", "muster approve 12 13 14"] },
  reject: { ...several("reject"), examples: ['muster reject 12 --reason "Not this quarter."'] },
  cancel: { ...several("cancel"), examples: ['muster cancel 12 --reason "The feature was dropped."'] },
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
  decide: {
    examples: ['muster decide retry 12 13 14 --reason "The API is back."'],
    positionals: ["action"],
    fields: { reason, ids: { hidden: true, about: "Give the tasks' ids after the action." } },
    rest: {
      name: "id",
      value: "id",
      description: "The tasks.",
      repeats: true,
      apply: (input, text) => append(input, "ids", parseNumber(text)),
    },
    show: showDecided,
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
