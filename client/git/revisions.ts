// Git is slow to start and a hook has little time, so each of these serves many refs with one process.
import { git } from "./exec.ts";

/** The full id that each revision names, if it names one. */
export async function resolveRevisions<Name extends string>(
  dir: string,
  revisions: Record<Name, string>,
): Promise<Partial<Record<Name, string>>> {
  const input = `${Object.values(revisions).join("\n")}\n`;
  const lines = (await git(dir, ["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
  const found = Object.keys(revisions).map((name, index) => [name, lines[index] ?? ""] as const);
  return Object.fromEntries(found.filter(([, line]) => /^[0-9a-f]+$/.test(line))) as Partial<Record<Name, string>>;
}

/** Points each ref at its id, all or none. */
export async function updateRefs(dir: string, ids: Record<string, string>): Promise<void> {
  const input = Object.entries(ids).map(([ref, id]) => `update ${ref} ${id}\n`);
  await git(dir, ["update-ref", "--stdin"], { input: input.join("") });
}
