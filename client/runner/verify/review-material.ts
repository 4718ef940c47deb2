// What a reviewing agent is given. The work must not choose what its reviewer sees, or is told.

import { isCode } from "../../common/check-paths.ts";
import { excerpt } from "../../common/excerpt.ts";
import { commitTree } from "../../git/commit.ts";
import { tryGit } from "../../git/exec.ts";
import { asText, editTree, treeChanges } from "../../git/objects.ts";

const DIFF_CHARS = 60_000;
const STAT_CHARS = 8_000;
/** A shorter piece of a file's diff tells nothing that the list of files does not. */
const SMALLEST_SHARE = 300;
const FILES_FORCED = 100;
/** No program that the repository configures is run. */
const PLAIN = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color"];
const AGENT_SETTINGS =
  /(^|\/)((AGENTS|CLAUDE|GEMINI|QWEN)(\.\w+)?\.md|\.mcp\.json|opencode\.jsonc?|\.(cursor|cline|windsurf)rules|copilot-instructions\.md|\.aider\.conf\.yml|\.(claude|codex|agents|gemini|opencode|cursor|qwen)(\/.*)?)$/i;

/** Shares the room evenly, so that one huge file cannot push the others out. */
function fitted(files: string[], room: number): string[] {
  const shown = [...files];
  const bySize = [...files.keys()].sort((a, b) => (files[a] as string).length - (files[b] as string).length);
  let left = room;
  for (const [done, at] of bySize.entries()) {
    const share = Math.max(SMALLEST_SHARE, Math.floor(left / (files.length - done)));
    shown[at] = left < share ? "" : excerpt(files[at] as string, share);
    left -= (shown[at] as string).length;
  }
  return shown;
}

/** The change as a reviewer reads it. */
export async function diffForReview(root: string, base: string, commit: string): Promise<string> {
  const diff = async (flags: string[], paths: string[] = []): Promise<string> =>
    (await tryGit(root, [...PLAIN, ...flags, base, commit, "--", ...paths])).stdout;
  const [stat, patch] = await Promise.all([diff(["--stat=200"]), diff(["--patch"])]);
  // One NUL in a comment, or a line in .gitattributes, makes git call a program binary.
  const binary = (await diff(["--numstat", "--no-renames", "-z"])).split("\0").filter((row) => row.startsWith("-\t"));
  const hidden = binary.map((row) => row.slice("-\t-\t".length)).filter(isCode);
  const forced = hidden.length > 0 ? await diff(["--patch", "--text"], hidden.slice(0, FILES_FORCED)) : "";
  const files = (patch + forced).split(/^(?=diff --git )/m);
  const isCut = patch.length + forced.length > DIFF_CHARS;
  const shown = isCut ? fitted(files, DIFF_CHARS) : [excerpt(patch + forced, DIFF_CHARS)];
  const pointer = isCut ? `Long parts are cut. Read them with \`git diff ${base} ${commit} -- PATH\`.` : "";
  return [pointer, excerpt(stat, STAT_CHARS), ...shown].filter(Boolean).join("\n");
}

/** `commit` with the base's instructions and settings for agents, if it changes them. */
export async function withBaseInstructions(root: string, base: string, commit: string): Promise<string | undefined> {
  const changes = (await treeChanges(root, base, commit)).filter(({ path }) => AGENT_SETTINGS.test(asText(path)));
  if (changes.length === 0) return undefined;
  const tree = await editTree(root, commit, new Map(changes.map(({ path, before }) => [path, before])));
  return commitTree(root, tree, [commit], "Put back the agents' instructions, for the review");
}
