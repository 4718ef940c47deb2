import type { Operation } from "../protocol/operation.ts";
import { type OperationName, operations } from "../protocol/table.ts";
import { refuse, refuseField } from "../rules/refusal.ts";
import { projectsNamed } from "../store/projects/confinement.ts";
import type { Call } from "./call.ts";
import { Restart } from "./signals.ts";

type Fields = Record<string, unknown>;
type Named = Parameters<typeof projectsNamed>[0];

/** What is the caller's own, or holds nothing of a project. All else must name a project or something in one. */
const OUTSIDE_PROJECTS: OperationName[] = [
  ...(["whoami", "resume", "saveNotes", "saveCursor", "getPolicy", "listAgents", "listProjects"] as const),
  ...(["inbox", "sendMessage", "getMessage", "listMessages", "reportFact", "listFacts"] as const),
];

const numbers = (...values: unknown[]): number[] => values.flat().filter((value) => typeof value === "number");

/** The parts of an input that each take a project: the input itself, or a plan's tasks. */
function projectHolders(operation: Operation, input: Fields): Fields[] {
  if ("project" in operation.input.shape) return [input];
  return Array.isArray(input.tasks) ? input.tasks : [];
}

function expectOwn(own: string[], project: unknown, field: string): void {
  if (own.includes(project as string)) return;
  refuseField("forbidden", field, `your token is confined to ${own.join(", ")}.`, {
    hint: "Stay within those projects.",
  });
}

async function expectOwnRecords(call: Call, own: string[], ids: Partial<Named>, field: string): Promise<void> {
  if (Object.values(ids).every((list) => list.length === 0)) return;
  const named = { tasks: [], dependencies: [], allocations: [], effects: [], ...ids };
  const { projects } = await call.db.batch([], { projects: projectsNamed(named) });
  for (const project of projects) expectOwn(own, project, field);
}

/**
 * Holds a token to its projects. It is one rule over the table of operations, so a new operation is closed to such a
 * token until it names a project or a task. A token with one project need not name it.
 */
export async function expectWithinProjects(
  call: Call,
  own: string[],
  name: OperationName,
  input: Fields,
): Promise<void> {
  const operation: Operation = operations[name];
  const area = /^\/v1\/(\w+)\/\{/.exec(operation.path)?.[1];
  const entries: Fields[] = Array.isArray(input.tasks) ? input.tasks : [input];
  // A brief shows the results of its task's dependencies, so to name one is to read it.
  const dependencies = numbers(...entries.map(({ dependsOn }) => dependsOn));
  const amended = numbers(name === "amend" && dependencies.length > 0 && input.id);
  await expectOwnRecords(call, own, { dependencies, tasks: amended }, "dependsOn");
  await expectOwnRecords(call, own, { tasks: numbers(...entries.map(({ parent }) => parent)) }, "parent");
  // A holder's writes are refused for anyone else's allocation, and its own is in its projects.
  if (area === "allocations" && operation.method !== "GET" && name !== "revoke") return;
  if (area === "projects") return expectOwn(own, input.name, "name");

  const named = {
    tasks: numbers(area === "tasks" && input.id, input.ids, input.taskId, input.into),
    allocations: numbers(area === "allocations" && input.id),
    effects: numbers(area === "effects" && input.id),
  };
  const namesRecord = Object.values(named).some((ids) => ids.length > 0);
  const holders = area === "tasks" ? [] : projectHolders(operation, input);
  if (!namesRecord && holders.length === 0 && !OUTSIDE_PROJECTS.includes(name))
    refuse("forbidden", `Your token is confined to ${own.join(", ")}, and ${name} spans the whole board.`);

  const unnamed = holders.filter(({ project }) => project === undefined);
  if (unnamed.length > 0 && own.length === 1) {
    for (const holder of unnamed) holder.project = own[0];
    throw new Restart();
  }
  for (const { project } of holders) expectOwn(own, project, "project");
  await expectOwnRecords(call, own, named, "id");
}
