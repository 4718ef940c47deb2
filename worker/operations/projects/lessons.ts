import type { SQL } from "drizzle-orm";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { settingsOf, withLesson } from "../../rules/projects/settings.ts";
import { refuse } from "../../rules/refusal.ts";
import { finish } from "../../rules/tasks/lifecycle.ts";
import { storePolicy } from "../../store/policy.ts";
import { demandRereadsIn, storeSettings } from "../../store/projects/settings.ts";

/** Makes an approved lesson's title a house rule: its project's, or the board's when it has none. Returns the writes. */
export function adoptLesson(draft: Draft, task: LoadedTask): SQL[] {
  if (task.hasOpenChildren) refuse("wrong_status", `Lesson ${task.id} has open children. Cancel or move them first.`);
  const { project, title } = task;
  finish(draft, task, { how: "override", summary: "It is now a house rule." });
  if (project === null) {
    const constraints = withLesson(draft.policy.constraints, title);
    draft.log("policy.updated", null, { change: { constraints } });
    return [storePolicy({ ...draft.policy, constraints }), demandRereadsIn(undefined)];
  }
  const before = settingsOf(draft, project);
  const settings = { ...before, constraints: withLesson(before.constraints, title) };
  draft.log("project.updated", null, { project: { name: project, ...settings } });
  return [...storeSettings(project, settings), demandRereadsIn(project)];
}
