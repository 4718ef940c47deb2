import { UserError } from "../common/user-error.ts";
import { isOpen } from "../sdk/index.ts";
import { IMPORT_LIMITS, type Note } from "./backlog.ts";
import type { Node } from "./nodes.ts";

function isBelow(node: Node, other: Node): boolean {
  let above = node.parent;
  while (above && above !== other) above = above.parent;
  return above !== undefined;
}

function breakParentRings(nodes: Node[], notes: Note[]): void {
  const rooted = new Set<Node>();
  for (const node of nodes) {
    const path = new Set<Node>();
    for (let at: Node | undefined = node; at && !rooted.has(at); at = at.parent) {
      path.add(at);
      if (!at.parent || !path.has(at.parent)) continue;
      notes.push({ kind: "cycle", at: at.id, detail: `child of ${at.parent.id}, which is not above it` });
      at.parent = undefined;
    }
    for (const member of path) rooted.add(member);
  }
}

function expectShallow(node: Node): void {
  let levels = 0;
  for (let above: Node | undefined = node; above; above = above.parent) {
    if (++levels > IMPORT_LIMITS.depth)
      throw new UserError(`The record ${node.id} is nested deeper than the limit of ${IMPORT_LIMITS.depth} levels.`);
  }
}

function dropDependency(node: Node, other: Node, why: string, notes: Note[]): void {
  node.dependsOn.delete(other);
  notes.push({ kind: "cycle", at: node.id, detail: `depends on ${other.id}, ${why}` });
}

/** These edges are at fault in any ring that they are part of, so they go before an innocent one can. */
function dropFamilyDependencies(node: Node, notes: Note[]): void {
  for (const other of node.dependsOn) {
    if (other === node) dropDependency(node, other, "itself", notes);
    else if (isOpen(other.status) && isBelow(node, other)) dropDependency(node, other, "its own ancestor", notes);
    else if (isBelow(other, node))
      dropDependency(node, other, "its own descendant, which a parent waits for anyway", notes);
  }
}

/** As on the board, a task is two moments: a child starts after its parent can, and the parent finishes after it. */
interface Moment {
  node: Node;
  starts: boolean;
  /** What it waits for and has not been walked yet, last first. */
  waits: Moment[];
  state?: "walking" | "walked";
}

function moments(nodes: Node[]): Moment[] {
  const pairs = new Map(
    nodes.map((node) => [node, [true, false].map((starts): Moment => ({ node, starts, waits: [] }))]),
  );
  const start = (node: Node): Moment => pairs.get(node)?.[0] as Moment;
  const finish = (node: Node): Moment => pairs.get(node)?.[1] as Moment;
  for (const node of nodes.toReversed()) {
    start(node).waits = [...node.dependsOn].reverse().map(finish);
    if (node.parent) start(node).waits.push(start(node.parent));
    if (node.parent && isOpen(node.parent.status)) finish(node.parent).waits.push(finish(node));
  }
  for (const node of nodes) finish(node).waits.push(start(node));
  return nodes.map(start);
}

/** Drops the last dependency of the ring that the walk has just closed, and takes the walk back to there. */
function breakRing(path: Moment[], notes: Note[]): void {
  for (let moment = path.at(-1); moment; moment = path.at(-1)) {
    const next = moment.waits.at(-1) as Moment;
    if (moment.starts && !next.starts) {
      moment.waits.pop();
      dropDependency(moment.node, next.node, "which waits for it in turn", notes);
      return;
    }
    moment.state = undefined;
    path.pop();
  }
}

/**
 * Breaks every cycle, and puts each node after its parent and its dependencies, so that no batch names a later
 * one. Otherwise the order stays the file's.
 */
export function inOrder(nodes: Node[], notes: Note[]): Node[] {
  breakParentRings(nodes, notes);
  for (const node of nodes) expectShallow(node);
  for (const node of nodes) dropFamilyDependencies(node, notes);
  const ordered: Node[] = [];
  // Iterative, since a chain of dependencies can be longer than the call stack.
  for (const root of moments(nodes)) {
    const path = root.state ? [] : [root];
    for (let moment = path.at(-1); moment; moment = path.at(-1)) {
      moment.state = "walking";
      const next = moment.waits.at(-1);
      if (!next) {
        moment.state = "walked";
        path.pop();
        if (moment.starts) ordered.push(moment.node);
      } else if (next.state === "walked") moment.waits.pop();
      else if (next.state === "walking") breakRing(path, notes);
      else path.push(next);
    }
  }
  return ordered;
}
