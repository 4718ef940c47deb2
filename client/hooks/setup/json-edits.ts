import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../common/user-error.ts";

type Tree = Record<string, unknown>;

/** `append` adds to the list at `at`. `set` needs the place to be free, and `default` gives way to the user's value. */
export interface JsonAddition {
  how: "append" | "set" | "default";
  at: string[];
  value: unknown;
}

function isTree(value: unknown): value is Tree {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function parse(path: string, text: string | undefined): Tree {
  try {
    const parsed: unknown = JSON.parse(text?.trim() || "{}");
    if (isTree(parsed)) return parsed;
  } catch {
    // The parser's message may quote a secret.
  }
  throw new UserError(`${path} is not a JSON object. Mend it and try again: nothing was changed.`);
}

function print(tree: Tree, like: string | undefined): string {
  return `${JSON.stringify(tree, null, /^[ \t]+(?=")/m.exec(like ?? "")?.[0] ?? 2)}\n`;
}

/** Returns whether it changed the tree. */
function add(path: string, tree: Tree, { how, at, value }: JsonAddition): boolean {
  const clash = (): never => {
    throw new UserError(`${path} already has its own ${at.join(".")}. Move it and try again: nothing was changed.`);
  };
  let parent = tree;
  for (const key of at.slice(0, -1)) {
    parent[key] ??= {};
    parent = isTree(parent[key]) ? parent[key] : clash();
  }
  const key = at.at(-1) as string;
  const present = parent[key];
  if (how === "append") {
    const list: unknown[] = present === undefined ? [] : Array.isArray(present) ? present : clash();
    if (list.some((item) => isDeepStrictEqual(item, value))) return false;
    parent[key] = [...list, value];
    return true;
  }
  if (present === undefined) parent[key] = value;
  else if (how === "set" && !isDeepStrictEqual(present, value)) clash();
  return present === undefined;
}

/** Removes an addition, and the lists and objects that were made only to hold it. */
function remove(tree: Tree, original: unknown, addition: JsonAddition): void {
  const [key = "", ...rest] = addition.at;
  const before = isTree(original) ? original[key] : undefined;
  const present = tree[key];
  if (rest.length > 0) {
    if (isTree(present)) remove(present, before, { ...addition, at: rest });
  } else if (addition.how === "append" && Array.isArray(present)) {
    tree[key] = present.filter((item) => !sameEntry(item, addition.value));
  } else if (addition.how === "set" || isDeepStrictEqual(present, addition.value)) {
    delete tree[key];
  }
  const left = tree[key];
  if (before === undefined && typeof left === "object" && left && Object.keys(left).length === 0) delete tree[key];
}

/** A hook is still setup's own after the user has changed its matcher or its timeout. */
function sameEntry(item: unknown, added: unknown): boolean {
  const commands = (entry: unknown): unknown =>
    isTree(entry) && Array.isArray(entry.hooks) ? entry.hooks.map((hook) => hook?.command) : entry;
  return isDeepStrictEqual(commands(item), commands(added));
}

/** The file with the additions, and those of them that were not there already. */
export function addToJson(
  path: string,
  text: string | undefined,
  additions: JsonAddition[],
): { text: string; added: JsonAddition[] } {
  const tree = parse(path, text);
  const added = additions.filter((addition) => add(path, tree, addition));
  return { text: print(tree, text), added };
}

/** The file without the additions. If nothing else has changed, it is the original to the byte. */
export function removeFromJson(
  path: string,
  text: string,
  added: JsonAddition[],
  original: string | undefined,
): string | undefined {
  const [tree, before] = [parse(path, text), parse(path, original)];
  for (const addition of added) remove(tree, before, addition);
  return isDeepStrictEqual(tree, before) ? original : print(tree, text);
}
