import { type ImportStatus, isOpen } from "../sdk/index.ts";
import type { Backlog, Entry, Note, Ref } from "./backlog.ts";
import { plainName } from "./fields.ts";
import { digest, madeUpId } from "./ids.ts";
import { boardStatus } from "./status.ts";
import type { StatusWords } from "./vocabulary.ts";

/** An entry with an id of its own, a status of the board's, and edges that lead somewhere. */
export interface Node {
  id: string;
  status: ImportStatus;
  entry: Entry;
  parent?: Node;
  dependsOn: Set<Node>;
}

const ID_CHARS = 200;

function wantedId({ id, title, description }: Entry): string {
  const whole = id || madeUpId(title || description);
  const storable = whole
    .slice(0, ID_CHARS)
    .toWellFormed()
    .replace(/\p{Cc}/gu, "_");
  return storable === whole ? whole : `${storable}~${digest(whole)}`;
}

/** The first record keeps a repeated id. The suffix comes from the title, so it holds when records are added. */
function newNodes(entries: Entry[], words: StatusWords, notes: Note[]): Node[] {
  const uses = new Map<string, number>();
  const take = (id: string): number => uses.set(id, (uses.get(id) ?? 0) + 1).get(id) as number;
  const wanted = entries.map(wantedId).map((id) => ({ id, repeated: take(id) > 1 }));
  return entries.map((entry, index) => {
    let { id, repeated } = wanted[index] as (typeof wanted)[number];
    if (repeated) {
      const first = id;
      id = `${first}~${digest(entry.title)}`;
      for (let use = take(id); use > 1; use = take(id)) id = `${id}-${use}`;
      notes.push({ kind: "repeated_id", at: first, detail: `"${entry.title}" is now ${id}` });
    }
    return { id, entry, status: boardStatus(entry, id, words, notes), dependsOn: new Set() };
  });
}

function finder(nodes: Node[], idKey = (id: string): string => id.toLowerCase()): (ref: Ref) => Node | undefined {
  // Reversed, so that the first record with an id wins.
  const last = nodes.toReversed();
  const exact = new Map<Ref, Node>(
    last.flatMap((node) => [[node.entry, node] as const, [node.entry.id, node] as const]),
  );
  const loose = new Map(last.map((node) => [idKey(node.entry.id), node]));
  return (ref) =>
    ref === "" ? undefined : (exact.get(ref) ?? (typeof ref === "string" ? loose.get(idKey(ref)) : undefined));
}

/** Of several parents it keeps the first that can take the child. */
function adopt(child: Node, parents: Set<Node>, notes: Note[]): void {
  for (const parent of parents) {
    const drop = (kind: Note["kind"], detail: string): void => void notes.push({ kind, at: child.id, detail });
    if (isOpen(child.status) && !isOpen(parent.status)) drop("closed_parent", `${parent.id} is ${parent.status}`);
    else if (child.parent) drop("extra_parent", `${parent.id}; it stays under ${child.parent.id}`);
    else child.parent = parent;
  }
}

function link(nodes: Node[], find: (ref: Ref) => Node | undefined, notes: Note[]): void {
  const resolve = (node: Node, refs: Ref[], kind: Note["kind"], verb: string): Node[] =>
    [...new Set(refs)].flatMap((ref) => {
      const found = find(ref);
      if (!found) notes.push({ kind, at: node.id, detail: `${verb} ${typeof ref === "string" ? ref : ref.id}` });
      return found ?? [];
    });
  const parents = new Map(
    nodes.map((node) => [node, new Set(resolve(node, node.entry.parents, "dangling_parent", "child of"))]),
  );
  for (const node of nodes) {
    const { children, dependsOn, blocks } = node.entry;
    for (const child of resolve(node, children, "dangling_parent", "parent of")) parents.get(child)?.add(node);
    for (const other of resolve(node, dependsOn, "dangling_dependency", "depends on")) node.dependsOn.add(other);
    for (const other of resolve(node, blocks, "dangling_dependency", "blocks")) other.dependsOn.add(node);
  }
  for (const [child, candidates] of parents) adopt(child, candidates, notes);
}

/** Every record but a tombstone becomes a node. Cycles are still in. */
export function toNodes(backlog: Backlog, words: StatusWords, notes: Note[]): Node[] {
  const live = backlog.entries.filter(({ id, title, status }) => {
    const deleted = plainName(status) === "tombstone";
    if (deleted) notes.push({ kind: "tombstone", at: id, detail: title });
    return !deleted;
  });
  const nodes = newNodes(live, words, notes);
  link(nodes, finder(nodes, backlog.idKey), notes);
  return nodes;
}
