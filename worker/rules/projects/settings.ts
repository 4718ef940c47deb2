import type { Budget } from "../../protocol/contract.ts";
import type { Policy } from "../../protocol/policy.ts";
import { DEFAULT_SETTINGS, houseRules, type ProjectSettings } from "../../protocol/projects.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { refuse } from "../refusal.ts";
import { unique } from "../values.ts";

export function settingsOf(draft: Draft, project: string | null): ProjectSettings {
  return (project !== null && draft.projects.get(project)) || DEFAULT_SETTINGS;
}

/** The policy as it holds in a project. */
export function policyIn(draft: Draft, project: string | null): Policy {
  const { policy } = draft;
  const { defaultChecks, defaultBudget } = settingsOf(draft, project);
  return {
    ...policy,
    defaultChecks: defaultChecks ?? policy.defaultChecks,
    defaultBudget: { ...policy.defaultBudget, ...defaultBudget } as Budget,
  };
}

/** The board's rules, and then the project's. */
export function houseRulesOf(draft: Draft, task: Pick<LoadedTask, "project">): string[] {
  return unique([...draft.policy.constraints, ...settingsOf(draft, task.project).constraints]);
}

/** A list of house rules with one more line. */
export function withLesson(rules: string[], lesson: string): string[] {
  const next = houseRules.safeParse(unique([...rules, lesson]));
  if (next.success) return next.data;
  refuse("over_limit", "The house rules have no room for this lesson.", {
    hint: "Shorten or drop a rule, and approve it again.",
  });
}
