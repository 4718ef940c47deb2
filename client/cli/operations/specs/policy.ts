import { describeCheck } from "../../../../worker/protocol/check-text.ts";
import { type Policy, policyChange } from "../../../../worker/protocol/policy.ts";
import { details } from "../../../common/terminal/details.ts";
import { amounts } from "../../../common/terminal/format.ts";
import type { Line } from "../../../common/terminal/print.ts";
import { type Flag, flagsFor } from "../../input/flags.ts";
import { merge, parseLoose, splitPair } from "../../input/values.ts";
import { describeDailyBudget } from "../../views/projects.ts";
import type { Specs } from "../spec.ts";

/** Takes the fields by the names that `muster policy` prints. */
const setting: Flag = {
  name: "setting",
  value: "field=value",
  description: "Such as approval=none or defaultBudget.steps=50. A list given replaces the old one.",
  repeats: true,
  async apply(input, text) {
    const [path, raw] = splitPair(text, "FIELD=VALUE");
    const [field = "", key] = path.split(/\.(.*)/);
    const value = parseLoose(raw);
    if (key !== undefined) return merge(input, field, { [key]: value });
    const schema = Object.entries(policyChange.shape).find(([name]) => name === field)?.[1];
    const flag = schema && flagsFor(field, schema)[0];
    if (flag?.repeats && typeof value === "string") return flag.apply(input, raw);
    input[field] = value;
  },
};

function showPolicy(policy: Policy, fields = Object.keys(policy)): Line[] {
  const { defaultChecks, defaultBudget, maxBudget } = policy;
  const worded = {
    ...policy,
    defaultChecks: defaultChecks.map(describeCheck),
    defaultBudget: amounts(defaultBudget),
    maxBudget: amounts(maxBudget),
    dailyBudget: describeDailyBudget(policy.dailyBudget),
  };
  const text = (value: unknown): string => [value ?? []].flat().join("\n") || "none";
  return details(
    Object.entries(worded).flatMap(([field, value]) => (fields.includes(field) ? [[field, text(value)]] : [])),
  );
}

export const policySpecs: Specs = {
  getPolicy: { words: "policy", examples: ["muster policy"], show: ({ policy }) => showPolicy(policy) },
  updatePolicy: {
    words: "policy set",
    examples: [
      "muster policy set approval=none maxActive=8 defaultBudget.usd=2",
      'muster policy set --allowed-command "npm test" --allowed-command "npm run lint"',
      "muster policy set --clear maxActive",
    ],
    fields: {
      maxActive: { about: "Most tasks active at once." },
      allocationsPerAgent: { about: "Most allocations that one agent holds." },
      defaultChecks: { about: "For a task that names none." },
      allowSelfAttested: { about: "Admit contracts whose checks the worker controls." },
      verifySeconds: { about: "How long checks may stay pending." },
      defaultBudget: { about: "For what a task leaves out." },
      maxBudget: { about: "The most that anyone but an operator may grant." },
      mutationsPerStep: { about: "Most mutations in one step." },
      mutationsPerHour: { about: "Per agent." },
      requestsPerMinute: { about: "Per agent." },
      maxDepth: { about: "Most levels of parents." },
      maxChildren: { about: "Most children of one task." },
      maxOpenProposals: { about: "Per agent." },
      mailDelivery: { about: "Deliver agents' mail." },
      replyOnlyWhenAsked: { about: "Refuse a reply to anything but an ask." },
      idleHops: { about: "Hops that a chain may make while no work moves." },
    },
    rest: setting,
    clears: true,
    variants: [
      {
        words: "pause",
        summary: "Grant no allocations. Work under way goes on.",
        examples: ["muster pause"],
        fixed: { paused: true },
        rest: undefined,
      },
      {
        words: "unpause",
        summary: "Grant allocations again.",
        examples: ["muster unpause"],
        fixed: { paused: false },
        rest: undefined,
      },
    ],
    show: ({ policy }, input) =>
      Object.keys(input).length > 0 ? showPolicy(policy, Object.keys(input)) : ["Nothing was changed."],
  },
};
