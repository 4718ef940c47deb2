import { asText, type Entry, isFile, readBlob, treeEntries } from "../../../git/objects.ts";

/** The files of one tree. Paths and contents are bytes, as in git/objects.ts. */
export interface Files {
  entries: Map<string, Entry>;
  /** Empty for a file that is missing or binary. */
  read(path: string): Promise<string>;
}

export async function openTree(root: string, tree: string): Promise<Files> {
  const entries = await treeEntries(root, tree);
  const texts = new Map<string, Promise<string>>();
  const load = async (entry: Entry | undefined): Promise<string> => {
    const text = isFile(entry) ? await readBlob(root, entry.id) : "";
    return text.includes("\0") ? "" : text;
  };
  return {
    entries,
    read: (path) => texts.get(path) ?? (texts.set(path, load(entries.get(path))).get(path) as Promise<string>),
  };
}

/** The object in a JSON file, if that is what it holds. */
export function readObject(bytes: string): Record<string, unknown> | undefined {
  try {
    return asObject(JSON.parse(asText(bytes).replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}

export function asObject(value: unknown): Record<string, unknown> | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? { ...value } : undefined;
}
