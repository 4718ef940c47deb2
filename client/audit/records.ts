import type { Task } from "../../worker/protocol/tasks.ts";
import type { Methods } from "../sdk/methods.ts";
import type { Records } from "./compare.ts";
import type { Ledger } from "./ledger.ts";

/** A task from before a prune may have paid for one that was then moved away, and whose spend has left the log. */
function withLoggedSpend({ tasks, prunedThrough }: Ledger, served: Task): Task {
  const logged = tasks.get(served.id);
  if (!logged || tasks.past(logged).proposedAt > prunedThrough) return served;
  const least = (measure: "tokens" | "usd"): number =>
    Math.min(served.spent[measure], (tasks.get(served.id) ?? logged).spent[measure]);
  return {
    ...served,
    // The log is read on while the two are compared, and may bring more spend.
    get spent() {
      return { ...served.spent, tokens: least("tokens"), usd: least("usd") };
    },
  };
}

export function taskRecords(client: Methods, ledger: Ledger): Records {
  return {
    noun: "Task",
    rebuilt: () => ledger.tasks.byId,
    async page(paging) {
      const { tasks, nextPage } = await client.listTasks(paging);
      const whole = tasks.filter(({ id }) => !ledger.prunedTasks.has(id));
      return { rows: whole.map((task) => [task.id, withLoggedSpend(ledger, task)]), nextPage };
    },
  };
}

export function allocationRecords(client: Methods, ledger: Ledger): Records {
  return {
    noun: "Allocation",
    rebuilt: () => ledger.allocations,
    async page(paging) {
      const { allocations, nextPage } = await client.listAllocations(paging);
      const known = allocations.filter(({ taskId }) => !ledger.prunedTasks.has(taskId));
      return { rows: known.map((allocation) => [allocation.id, allocation]), nextPage };
    },
  };
}

export function onceKeyRecords(client: Methods, ledger: Ledger): Records {
  return {
    noun: "The once-only key",
    mayVanish: true,
    rebuilt: () => ledger.onceKeys,
    async page(paging) {
      const { effects, nextPage } = await client.listEffects(paging);
      const taken = effects.filter(
        ({ taskId, onceKey, happened }) => onceKey !== null && happened !== false && !ledger.prunedTasks.has(taskId),
      );
      return { rows: taken.map((effect) => [effect.onceKey as string, effect]), nextPage };
    },
  };
}

export function policyRecord(client: Methods, ledger: Ledger): Records {
  return {
    noun: "The",
    rebuilt: () => new Map([["policy", ledger.policy]]),
    page: async () => ({ rows: [["policy", (await client.getPolicy()).policy]], nextPage: null }),
  };
}
