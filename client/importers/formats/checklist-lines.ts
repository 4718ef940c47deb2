import { BULLET, type MarkdownLine } from "../markdown.ts";
import { placeStatus } from "../vocabulary.ts";

// A digit in the brackets is a footnote. Kiro puts a star after the box of an optional task.
const BOXED =
  /^(\s*(?:(?:[-*+•]|\d+[.)])\s*|(?=\[[ xX]?\])))(\[\s?([^\]\s\d]?)\uFE0F?\s?\])(?![([:])(?:\*(?= ))?\s*(\S.*)$/u;

// GitHub knows only the first two marks. The others are those of Obsidian and of to-do plugins for editors.
const MARKS: Record<string, string> = { "": "open", x: "done", "/": "in progress", "-": "cancelled", ">": "deferred" };

// How people mark a bullet that has no box: "✅ Mix", "DONE: Mix", "[wip] Mix", "Mix (done)", "Mix - done".
const MARK_BEFORE =
  /^(?:([✅✔✓☑])\uFE0F?|\[([\p{L}' ]{2,20})\](?!\()|\(([\p{L}' ]{2,20})\)|\**(\p{Lu}{3,12})\**(?::\**| -)?(?= )|(Done):)\s*/u;
const MARK_AFTER =
  /\s(?:([✅✔✓☑])\uFE0F?(?: ?\(?\d{4}-\d\d-\d\d\)?)?|[*_]*[([]([\p{L}' ]{2,20})(?:[\s,:][^()[\]]{0,30})?[)\]][*_]*|(?:[-–—→]|->) \**([\p{L}' ]{2,20})\**|@?(DONE|@done))\.?$/u;

const NOT_OPEN = "done|completed|finished|fixed|implemented|resolved|shipped|blocked|skipped|cancell?ed|deferred";
/** Such a word, set off from the rest as a remark is: "Mix: done", "Mix (fixed in 1.2)", "Fixed: the mixer". */
const REMARK = String.raw`(?:^|[([]|[:.] |\s[-–—] )[*_]{0,2}(?:${NOT_OPEN})[*_]{0,2}(?:$|[:.,)\]]| \(| (?:in|on|by) )`;
const [ANY_REMARK, LOUD_REMARK] = [
  new RegExp(REMARK, "i"),
  new RegExp(REMARK.replace(NOT_OPEN, NOT_OPEN.toUpperCase())),
];

/** Whether an item's words hint that it is not to be done. Against an empty box, only capitals count. */
export function hintsAtStatus(title: string, boxed: boolean): boolean {
  return boxed ? LOUD_REMARK.test(title) : ANY_REMARK.test(title) || /[✅✔✓☑❌]/u.test(title);
}

/** The other ways to type a tick or to strike words out, in the usual way. */
export function withUsualMarks(words: string): string {
  return words
    .replace(/:(white_check_mark|heavy_check_mark):|(?<= )\[[xX]\]$/, "✅")
    .replace(/^(\*\*|__)([✅✔✓☑]\uFE0F? ?)/u, "$2$1")
    .replace(/^<(del|s|strike)>(.*)<\/\1>/, "~~$2~~");
}

/** What one line says as an item. */
export interface ItemLine {
  title: string;
  status: string;
  struck: boolean;
}

function itemOf(words: string, status: string): ItemLine {
  const struck = /^~~((?:(?!~~).)+)~~$/.exec(words.trim())?.[1];
  return { title: struck ?? words.trim(), status, struck: struck !== undefined };
}

export function boxedItem({ text, literal }: MarkdownLine): ItemLine | undefined {
  const [, , , mark = "", words] = (literal ? null : BOXED.exec(text)) ?? [];
  return words === undefined ? undefined : itemOf(words, MARKS[mark.toLowerCase()] ?? mark);
}

/** A bullet's words, without a mark that says its status. */
export function plainItem(typed: string): ItemLine {
  const words = withUsualMarks(typed);
  for (const pattern of [MARK_BEFORE, MARK_AFTER]) {
    const [whole, ...marks] = pattern.exec(words) ?? [];
    const said = whole === undefined ? undefined : placeStatus(marks.join(""));
    const rest = words.replace(pattern, "");
    if (said && rest.trim() !== "") return itemOf(rest, said);
  }
  return itemOf(words, "");
}

/** The same line with its item done. A bullet with no box gets a mark, since one box would hide the other bullets. */
export function markedDone(text: string): string {
  const [, before = "", box, mark = ""] = BOXED.exec(text) ?? [];
  if (box !== undefined) {
    const isDone = /[x✅✔✓☑]/iu.test(mark);
    return isDone ? text : `${before}[x]${text.slice(before.length + box.length)}`;
  }
  const words = text.trimEnd();
  return plainItem(words.replace(BULLET, "")).status === "" ? `${words} (done)${text.slice(words.length)}` : text;
}
