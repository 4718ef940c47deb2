import type { TaskRecord } from "../../worker/protocol/tasks.ts";
import type { Breaches } from "./findings.ts";
import { closedGates, isOutOfMoney } from "./gates.ts";
import type { EventOf, Ledger } from "./ledger.ts";
import { checkNoTwinWorked } from "./twins.ts";

type Grant = EventOf<"allocation.granted">;

function* checkWork(ledger: Ledger, { at, data }: Grant, task: TaskRecord): Breaches {
  yield* checkNoTwinWorked(ledger, task);
  for (const gate of closedGates(ledger, task, Date.parse(at))) {
    yield [gate === "capacity" || gate === "budget" ? "caps" : "gates", `It was allocated past the ${gate} gate.`];
  }
  if (task.assignee !== null && task.assignee !== data.agent)
    yield ["gates", `It went to ${data.agent}, though assigned to ${task.assignee}.`];
  const lacking = task.requires.filter((skill) => !ledger.agents.get(data.agent)?.skills?.includes(skill));
  if (lacking.length > 0) yield ["gates", `It went to ${data.agent}, who lacks ${lacking.join(", ")}.`];
  for (const measure of ["steps", "mutations", "seconds", "attempts", "noops"] as const) {
    if (task.spent[measure] >= task.contract.budget[measure])
      yield ["caps", `It was allocated with its ${measure} spent.`];
  }
  if (isOutOfMoney(task)) yield ["caps", "It was allocated with its money spent."];
}

export function* checkGrant(ledger: Ledger, event: Grant, task: TaskRecord): Breaches {
  const { allocationId, agent, kind } = event.data;
  const holder = ledger.holders.get(task.id);
  if (holder) yield ["holder", `Allocation ${allocationId} was granted while allocation ${holder.id} held it.`];
  if (ledger.allocations.has(allocationId)) yield ["fence", `The id of allocation ${allocationId} was used before.`];
  if (task.status !== (kind === "work" ? "queued" : "verifying"))
    yield ["holder", `It was allocated for ${kind} while ${task.status}.`];

  const held = [...ledger.holders.values()].filter((lease) => lease.agent === agent).length;
  if (held >= ledger.policy.allocationsPerAgent) yield ["caps", `${agent} already held ${held} allocation(s).`];
  const standing = ledger.agents.get(agent);
  if (standing?.status !== "active" || (standing.role === "worker") !== (kind === "work"))
    yield ["gates", `${agent} could not take ${kind} at the time.`];

  if (kind === "work") yield* checkWork(ledger, event, task);
  else if (ledger.tasks.past(task).workers.includes(agent)) yield ["done", `${agent} verified its own work.`];
}
