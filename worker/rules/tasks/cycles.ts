import type { TaskRow } from "../model.ts";

/** What decides whom a task waits for. */
export type Edges = Pick<TaskRow, "id" | "status" | "parent" | "dependsOn" | "duplicateOf">;

// Each task is two nodes. A child's start waits for its parent's start (it inherits the dependencies),
// while the parent's finish waits for the child's finish, so a plain tree is not a cycle.
const start = (id: number): number => id * 2;
const finish = (id: number): number => id * 2 + 1;

function waitGraph(tasks: ReadonlyMap<number, Edges>): Map<number, number[]> {
  const graph = new Map<number, number[]>();
  const link = (from: number, to: number): void => {
    if (!graph.get(from)?.push(to)) graph.set(from, [to]);
  };
  const waits = (task: Edges | undefined): boolean =>
    task !== undefined && !["done", "cancelled", "rejected", "duplicate"].includes(task.status);
  for (const task of tasks.values()) {
    for (const dependency of task.dependsOn) link(start(task.id), finish(dependency));
    if (waits(task)) link(finish(task.id), start(task.id));
    if (task.duplicateOf !== null) link(finish(task.id), finish(task.duplicateOf));
    if (task.parent === null) continue;
    link(start(task.id), start(task.parent));
    if (waits(tasks.get(task.parent))) link(finish(task.parent), finish(task.id));
  }
  return graph;
}

/** Task ids that wait on each other in a ring, first and last alike. A later entry for an id replaces an earlier. */
export function findCycle(tasks: Iterable<Edges>): number[] | undefined {
  const graph = waitGraph(new Map([...tasks].map((task) => [task.id, task])));
  const seen = new Set<number>();
  // Iterative, since a chain of dependencies can be longer than the call stack.
  for (const root of graph.keys()) {
    const path = seen.has(root) ? [] : [root];
    const onPath = new Set(path);
    while (path.length > 0) {
      const node = path.at(-1) as number;
      seen.add(node);
      const next = graph.get(node)?.pop();
      if (next === undefined) onPath.delete(path.pop() as number);
      else if (onPath.has(next)) return ring(path.slice(path.indexOf(next)));
      else if (!seen.has(next)) onPath.add(path[path.push(next) - 1] as number);
    }
  }
  return undefined;
}

function ring(nodes: number[]): number[] {
  const ids = nodes.map((node) => Math.floor(node / 2)).filter((id, index, all) => id !== all[index - 1]);
  return ids.length > 1 && ids.at(-1) === ids[0] ? ids : [...ids, ids[0] as number];
}
