// Settles the conflicts in which both sides only added lines at the same place, as in a changelog.
import { git } from "./exec.ts";
import { BYTES, type Entry, indexEntries, isFile, mergeTexts, readBlob, setEntries, writeBlob } from "./objects.ts";

const MARKER = 71;
const CONFLICT = new RegExp(
  `^<{${MARKER}}.*\\r?\\n([^]*?)^\\|{${MARKER}}.*\\r?\\n([^]*?)^={${MARKER}}\\r?\\n([^]*?)^>{${MARKER}}.*\\r?\\n`,
  "gm",
);
/** Two new files of one name are one list only if they are prose. Two programs need someone to read them. */
const LIST = /\.(md|txt|rst)$|(^|\/)(CHANGE[A-Z]*|NEWS|AUTHORS|\.gitignore)$/;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Both sides' lines, ours first, unless either side changed or removed a line of the base in a conflict. */
export async function combineAdditions(base: string, ours: string, theirs: string): Promise<string | undefined> {
  // A line added after one with no newline would count as a change of that line.
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
  const texts = { base: ended(base), ours: ended(ours), theirs: ended(theirs) };
  const merged = await mergeTexts(texts, base === "" ? ["--union"] : ["--diff3", `--marker-size=${MARKER}`]);
  if (!merged || [...merged.text.matchAll(CONFLICT)].some(([, , replaced]) => replaced !== "")) return undefined;
  const text = merged.text.replace(CONFLICT, (_all, first: string, _base, second: string) => {
    if (first.startsWith(second) || first.endsWith(`\n${second}`)) return first;
    return second.startsWith(first) || second.endsWith(`\n${first}`) ? second : first + second;
  });
  return isJson(ours) && isJson(theirs) && !isJson(text) ? undefined : text;
}

/** Settles what it can of an open merge, in the index and the files. The paths are bytes. */
export async function settleAdditions(dir: string): Promise<{ combined: string[]; conflicts: string[] }> {
  const unmerged = Map.groupBy(
    (await indexEntries(dir)).filter(({ stage }) => stage > 0),
    ({ path }) => path,
  );
  const settled = new Map<string, Entry>();
  for (const [path, rows] of unmerged) {
    const [base, ours, theirs] = [1, 2, 3].map((wanted) => rows.find(({ stage }) => stage === wanted));
    if (!isFile(ours) || !isFile(theirs) || !(base ? isFile(base) : LIST.test(path))) continue;
    const read = (entry?: Entry): Promise<string> | string => (entry ? readBlob(dir, entry.id) : "");
    const [before, first, second] = await Promise.all([read(base), read(ours), read(theirs)]);
    if (first.startsWith("version https://git-lfs")) continue;
    const text = await combineAdditions(before, first, second);
    const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
    if (text !== undefined) settled.set(path, { mode, id: await writeBlob(dir, text) });
  }
  const combined = [...settled.keys()];
  await setEntries(dir, settled);
  const input = combined.map((path) => `${path}\0`).join("");
  if (input) await git(dir, ["checkout-index", "--force", "--index", "-z", "--stdin"], { ...BYTES, input });
  return { combined, conflicts: [...unmerged.keys()].filter((path) => !settled.has(path)) };
}
