import { UserError } from "../common/user-error.ts";
import type { Source } from "../sdk/index.ts";
import { readChecklist } from "./formats/checklist.ts";
import { markedDone } from "./formats/checklist-lines.ts";
import { markdownLines } from "./markdown.ts";
import { toNodes } from "./nodes.ts";

function lineOf(text: string, { id }: Pick<Source, "id">): number | undefined {
  try {
    const list = readChecklist(markdownLines(text));
    const entry = toNodes(list, {}, []).find((node) => node.id === id)?.entry;
    return entry && list.lineOf.get(entry);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/**
 * A checklist's text with a task's box ticked, and every other character as it was. Where this copy of the list does
 * not have the item in the words and the section of the last sync, the text comes back unchanged.
 */
export function tickItem(text: string, source: Pick<Source, "id">): string {
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  // Lines and their ends alternate.
  const parts = text.slice(bom.length).split(/(\r\n?|\n)/);
  const line = lineOf(parts.filter((_, index) => index % 2 === 0).join("\n"), source);
  return line === undefined ? text : bom + parts.with(line * 2, markedDone(parts[line * 2] as string)).join("");
}
