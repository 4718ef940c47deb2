import type { SQL } from "drizzle-orm";
import type { TaskRow } from "../../rules/model.ts";
import { refuseField } from "../../rules/refusal.ts";
import { scopePrefixes } from "../../rules/tasks/identity.ts";
import type { Context } from "../../runtime/context.ts";
import { idsOf } from "../../store/sweep.ts";
import { noScopeRivals, scopeRivals } from "../../store/tasks/gates.ts";

/**
 * The scope gate, for a task that comes to hold a scope without a claim. Returns the condition that keeps it
 * against a race. `field` is the input that asks for this.
 */
export async function reserveScope(ctx: Context, task: TaskRow, field: string): Promise<SQL | undefined> {
  if (task.scope.length === 0 || (task.status !== "active" && task.status !== "verifying")) return undefined;
  const prefixes = scopePrefixes(task);
  const { rivals } = await ctx.load({ rivals: idsOf(scopeRivals(task.id, prefixes)) });
  if (rivals.length > 0) {
    refuseField(
      "wrong_status",
      field,
      `the scope of task ${task.id} would overlap that of task ${rivals[0]}, which is under way.`,
      {
        hint: "Try again when that task has ended, or send this one back to the queue to wait its turn.",
      },
    );
  }
  return noScopeRivals(task.id, prefixes);
}
