import { DEFAULT_SETTINGS, type ProjectSettings } from "../../protocol/projects.ts";
import { refuse } from "../../rules/refusal.ts";
import { admitScope } from "../../rules/tasks/fields.ts";
import { same } from "../../rules/values.ts";
import { admitChecks } from "../../rules/work/checks.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, rowsToRead } from "../../runtime/paging.ts";
import { projectsOf } from "../../store/agents.ts";
import { demandRereadsIn, projectPage, settingsByName, storeSettings } from "../../store/projects/settings.ts";
import { resetDailySpend } from "../../store/projects/spend.ts";

export const putProject: Handler<"putProject"> = async (ctx, { name, ...change }) => {
  const { found } = await ctx.load({ found: settingsByName([name]) });
  const before = found.get(name) ?? DEFAULT_SETTINGS;
  const settings: ProjectSettings = { ...before, ...change };
  if (change.defaultChecks) admitChecks(change.defaultChecks, ctx.policy, "defaultChecks");
  settings.protect = admitScope(settings.protect, "protect");
  const reply = { project: { name, ...settings } };
  if (found.has(name) && same(before, settings)) return reply;

  const draft = ctx.draft();
  draft.log("project.updated", null, reply);
  const writes = [
    ...storeSettings(name, settings),
    ...(same(before.constraints, settings.constraints) ? [] : [demandRereadsIn(name)]),
    ...(same(before.dailyBudget, settings.dailyBudget) ? [] : resetDailySpend(name, settings.dailyBudget, ctx.now)),
  ];
  return ctx.commit(draft, reply, { writes });
};

export const getProject: Handler<"getProject"> = async (ctx, { name }) => {
  const { found } = await ctx.load({ found: settingsByName([name]) });
  return { project: { name, ...(found.get(name) ?? refuse("not_found", `There is no project called ${name}.`)) } };
};

export const listProjects: Handler<"listProjects"> = async (ctx, input) => {
  const { found } = await ctx.load({ found: projectPage(input.page ?? "", projectsOf(ctx.me), rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ name }) => name);
  return { projects: rows, nextPage };
};
