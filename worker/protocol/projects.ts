import * as z from "zod";
import { key, words } from "./common.ts";
import { budgetInput, checksInput, spend } from "./contract.ts";

/** House rules stand in every brief beside the task's own constraints, so they are kept short. */
export const HOUSE_RULE_CHARS = 1_500;

function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export const timeZone = z.string().max(100).refine(isTimeZone, "use a time zone such as Europe/Berlin or UTC");

export const houseRules = z
  .array(words(HOUSE_RULE_CHARS))
  .max(50)
  .refine((rules) => rules.join("").length <= HOUSE_RULE_CHARS, `use at most ${HOUSE_RULE_CHARS} characters in all`);

export const dailyBudget = spend
  .extend({ timeZone: timeZone.optional().describe("Where the day begins; UTC by default.") })
  .refine(({ usd, tokens }) => usd !== undefined || tokens !== undefined, "give usd or tokens");
export type DailyBudget = z.infer<typeof dailyBudget>;

export const projectSettings = z.strictObject({
  paused: z.boolean().describe("Grant none of its tasks."),
  defaultChecks: checksInput.nullable().describe("The checks of a task that names none; null for the policy's."),
  defaultBudget: budgetInput.describe("Laid over the policy's defaultBudget."),
  protect: z.array(key).max(100).describe("Path globs that each new task protects."),
  constraints: houseRules.describe("House rules, which every brief repeats word for word."),
  dailyBudget: dailyBudget.nullable().describe("What it may spend in a day; null for no cap of its own."),
});
export type ProjectSettings = z.infer<typeof projectSettings>;

export const DEFAULT_SETTINGS: ProjectSettings = {
  paused: false,
  defaultChecks: null,
  defaultBudget: {},
  protect: [],
  constraints: [],
  dailyBudget: null,
};

export const projectRecord = projectSettings.extend({ name: z.string().describe("The project's name.") });
export type Project = z.infer<typeof projectRecord>;
