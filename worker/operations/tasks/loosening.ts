import type { SQL } from "drizzle-orm";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { refuseField } from "../../rules/refusal.ts";
import { type Inheritance, inheritance, loosened } from "../../rules/tasks/amendment.ts";
import type { Context } from "../../runtime/context.ts";
import { idsOf } from "../../store/sweep.ts";
import { noOperatorsHeirs, operatorsHeirs } from "../../store/tasks/subtree.ts";

/** A coordinator cannot weaken an operator's task through what that task inherits. */
export async function checkLoosening(
  ctx: Context,
  draft: Draft,
  task: LoadedTask,
  before: Inheritance,
): Promise<SQL | undefined> {
  const field = loosened(before, inheritance(draft, task), ctx.policy);
  if (ctx.caller.role === "operator" || !field) return undefined;
  const followUps = field === "constraints" || field === "budget";
  const { heirs } = await ctx.load({ heirs: idsOf(operatorsHeirs(task.id, followUps)) });
  if (heirs.length > 0)
    refuseField(
      "forbidden",
      field,
      `an operator wrote or approved task ${heirs[0]}, which would be bound less by this.`,
    );
  return noOperatorsHeirs(task.id, followUps);
}
