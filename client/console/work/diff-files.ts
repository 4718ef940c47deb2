import { parsePatch, type StructuredPatch } from "diff";
import { type ChangeData, type HunkData, parseDiff } from "react-diff-view";
import type { Stretch } from "../../../worker/protocol/attachments.ts";
import { alwaysAsks, isSettings, isTest } from "../../common/check-paths.ts";
import { reveal } from "../ui/format.ts";

/** So many lines are drawn together, and only when they come near the window. */
const BLOCK_LINES = 150;

export interface DiffFile {
  path: string;
  /** What happened to it apart from its lines, such as "new" or "binary". */
  notes: string[];
  /** It is a test or a tool's settings, or the verifier named it when it held the work. */
  judges: boolean;
  added: number;
  removed: number;
  blocks: HunkData[][];
}

export interface ReadDiff {
  /** Those that judge the work come first. */
  files: DiffFile[];
  /** Text that belongs to no file, as after a gap. It is shown as it is. */
  loose: string[];
  cut: boolean;
}

function pathOf(name: string | undefined): string | undefined {
  return name === "/dev/null" ? undefined : name?.slice(2);
}

function notesOf({ isCreate, isDelete, isRename, isBinary, oldMode, newMode, oldFileName }: StructuredPatch): string[] {
  return [
    isCreate && "new",
    isDelete && "deleted",
    isRename && `was ${pathOf(oldFileName)}`,
    isBinary && "binary",
    newMode && newMode !== (oldMode ?? "100644") && `mode ${newMode}`,
  ].filter((note) => typeof note === "string");
}

function blocksOf(hunks: HunkData[]): HunkData[][] {
  const blocks: HunkData[][] = [];
  let room = 0;
  for (const hunk of hunks) {
    for (let at = 0; at < hunk.changes.length; ) {
      if (room === 0) {
        blocks.push([]);
        room = BLOCK_LINES;
      }
      // A carriage return at the end of a line is only a file's line ending.
      const changes = hunk.changes
        .slice(at, at + room)
        .map((change): ChangeData => ({ ...change, content: reveal(change.content.replace(/\r$/, "")) }));
      blocks.at(-1)?.push({ ...hunk, content: at === 0 ? reveal(hunk.content) : "", changes });
      at += changes.length;
      room -= changes.length;
    }
  }
  return blocks;
}

/** `parsePatch` reads git's quoted names, and `parseDiff` takes a hunk that was cut short. Each lacks the other's part. */
function readFile(text: string, heldFor: string): DiffFile | undefined {
  if (!text.startsWith("diff --git ")) return undefined;
  try {
    const [header] = parsePatch(text.split("\n@@ ", 1)[0] as string);
    const paths = [header?.newFileName, header?.oldFileName].flatMap((name) => pathOf(name) ?? []);
    const hunks = parseDiff(text)[0]?.hunks ?? [];
    const changes = hunks.flatMap((hunk) => hunk.changes);
    if (!header || paths[0] === undefined) return undefined;
    return {
      path: paths[0],
      notes: notesOf(header),
      judges: paths.some((path) => isTest(path) || isSettings(path) || alwaysAsks(path) || heldFor.includes(path)),
      added: changes.filter(({ type }) => type === "insert").length,
      removed: changes.filter(({ type }) => type === "delete").length,
      blocks: blocksOf(hunks),
    };
  } catch {
    return undefined;
  }
}

/** A diff by file. `heldFor` is why a verifier held it, if one did. */
export function readDiff(stretches: Stretch[], heldFor = ""): ReadDiff {
  // Only "\n" ends a line: `^` would let a carriage return inside one start a file that does not exist.
  const texts = stretches
    .map((text) => text ?? "\0\n")
    .join("")
    .split(/(?<=\n)(?=diff --git )|(?<=^|\n)\0\n/)
    .filter(Boolean);
  const read = texts.map((text) => readFile(text, heldFor));
  return {
    files: read.filter((file) => file !== undefined).sort((a, b) => Number(b.judges) - Number(a.judges)),
    loose: texts.filter((_, index) => !read[index]),
    cut: stretches.includes(null),
  };
}
