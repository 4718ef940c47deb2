import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, IMPORT_LIMITS, newEntry } from "../backlog.ts";
import { madeUpId } from "../ids.ts";
import { BULLET, CAPTION, type Heading, type MarkdownLine } from "../markdown.ts";
import { placeStatus } from "../vocabulary.ts";
import { boxedItem, hintsAtStatus, type ItemLine, plainItem, withUsualMarks } from "./checklist-lines.ts";
import { type Listed, orderNumberedPlan } from "./checklist-order.ts";

// Where bullets have no boxes, those under such headings, and links to other parts of the page, are not tasks.
const ASIDES =
  /^\W*(notes?|references?|links?|resources|legend|key|(table of )?contents|see also|about|context|background|conventions|how to .*)\W*$/i;
const ONLY_A_LINK = /^\[[^\]]*\]\(#[^)]*\)$|^[-*_\s]*$/;
const STATUS_FIELD = /^[\s*+-]*status[*_]*:/i;

interface Item extends Listed {
  indent: number;
  /** Counted from 0. */
  line: number;
  lines: string[];
}

/** What an item stands under: headings, and then bullets that are not items. */
interface Place {
  headings: Heading[];
  bullets: { indent: number; title: string }[];
  /** The summary of the `<details>` that it is in. */
  folded?: string;
}

export function hasBoxes(lines: MarkdownLine[]): boolean {
  return lines.some(boxedItem);
}

function summaryIn(text: string): string | undefined {
  return /<summary>(.{1,200}?)<\/summary>/
    .exec(text)?.[1]
    ?.replace(/<[^<>]*>/g, "")
    .trim();
}

function indentOf(text: string): number {
  return (/^\s*/.exec(text)?.[0] ?? "").replaceAll("\t", "    ").length;
}

/** What speaks against an empty box, or against a bullet that has no mark. */
function doubtAbout({ title, status: mark }: ItemLine, section: string[], parent?: Entry): string | undefined {
  // In a numbered plan, [-] marks the task that is running.
  if (parent?.parked === "cancelled" || (parent?.status === "cancelled" && !/^\W*\d+\./.test(parent.title)))
    return "the item above it is cancelled";
  if (/^\W*(status )?legend\W*$/i.test(section.at(-1) ?? "")) return "it is part of a legend";
  if (withUsualMarks(title).startsWith("~~")) return "part of it is struck out";
  const { status } = plainItem(title);
  if (!["", "queued"].includes(status))
    return `its words say that it is ${status === "proposed" ? "held back" : status}`;
  return hintsAtStatus(title, mark !== "") ? "its words hint that it is done or held back" : undefined;
}

function entryOf(item: ItemLine, section: string[], { headings, folded }: Place, parent?: Entry): Entry {
  const { title, status, struck } = item;
  return newEntry({
    // Ticking an item, or adding others around it, leaves its id as it is.
    id: madeUpId(title, parent?.id ?? section.at(-1) ?? ""),
    ...{ title, status, places: [folded ?? [], section.toReversed()].flat() },
    parked: struck ? "cancelled" : undefined,
    doubt: doubtAbout(item, section, parent),
    labels: headings
      .filter(({ level }) => level < CAPTION)
      .slice(-1)
      .map((heading) => heading.title),
    parents: parent ? [parent] : [],
  });
}

/** A bullet with no box, unless it only introduces others, as "Done:" does. */
function bulletItem(words: string, section: string[], opensList: boolean): ItemLine | undefined {
  const introduces = opensList && (/:[*_]*$/.test(words) || placeStatus(words) !== undefined);
  const aside = ONLY_A_LINK.test(words) || ASIDES.test(section.at(-1) ?? "");
  return introduces || aside ? undefined : plainItem(words);
}

function finish({ entry, lines, section }: Item): void {
  const below = lines.slice(1);
  const margin = below.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const notes = below.map((line) => line.slice(margin)).join("\n");
  // The section tells "Write tests" under one heading from the same words under another, which would be twins.
  const parts = [notes.trim(), section.length > 0 ? `Section: ${section.join(" > ")}` : ""].filter(Boolean);
  entry.description = parts.length > 0 ? [entry.title, ...parts].join("\n\n") : "";
  entry.original = lines.join("\n").trimEnd();
}

/** A line such as "Status: done" below an item is its status, unless it has a mark of its own to disagree with. */
function readStatusField({ entry, lines }: Item): void {
  const field = lines.slice(1).find((line) => STATUS_FIELD.test(line));
  const said = field?.replace(STATUS_FIELD, "").replace(/[*_]/g, "").trim() ?? "";
  if (entry.status === "") entry.status = said;
  else if (said && (placeStatus(said) ?? "queued") !== "queued") entry.doubt ??= `its Status line says "${said}"`;
}

/** Items nest by their indentation, which people keep to more faithfully than to CommonMark's columns. */
function readItems(lines: MarkdownLine[], backlog: Backlog): Item[] {
  const boxes = hasBoxes(lines);
  const items: Item[] = [];
  const place: Place = { headings: [], bullets: [] };
  let open: Item[] = [];
  for (const [index, line] of lines.entries()) {
    const { text, heading, literal, underline } = line;
    const indent = indentOf(text);
    // An item's text and its children are indented further than it is. One space is only a slip.
    const holdsLine = (holder: { indent: number }): boolean => text.trim() === "" || holder.indent + 1 < indent;
    open = open.filter(holdsLine);
    place.bullets = place.bullets.filter(holdsLine);
    if (open.length + place.bullets.length >= IMPORT_LIMITS.depth)
      throw new UserError(`Line ${index + 1} is nested deeper than the limit of ${IMPORT_LIMITS.depth} levels.`);
    if (!literal) place.folded = text.includes("</details>") ? undefined : (summaryIn(text) ?? place.folded);
    const above = open.at(-1);
    const section = [...place.headings, ...place.bullets].map(({ title }) => title);
    const boxed = boxedItem(line);
    const words = !boxed && !literal && BULLET.test(text) ? text.replace(BULLET, "").trim() : undefined;
    const opensList = (): boolean => {
      const next = lines.slice(index + 1, index + 3).find((other) => other.text.trim() !== "")?.text ?? "";
      return BULLET.test(next) && indentOf(next) > indent + 1;
    };
    const bullet = words !== undefined && !above ? bulletItem(words, section, opensList()) : undefined;
    if (bullet && boxes) backlog.unboxed?.push(entryOf(bullet, section, place).id);
    const read = boxes ? boxed : bullet;
    if (!read && words !== undefined) place.bullets.push({ indent, title: words });
    if (read) {
      const item = { entry: entryOf(read, section, place, above?.entry), indent, line: index, lines: [text], section };
      items.push(item);
      open.push(item);
    } else if (above) {
      above.lines.push(text);
    } else if (heading) {
      place.headings = [...place.headings.filter(({ level }) => level < heading.level), heading];
    } else if (text.trim() !== "" && !underline) {
      backlog.notes.push({ kind: "not_a_task", at: `line ${index + 1}`, detail: text.trim().slice(0, 80) });
    }
  }
  return items;
}

/** A list of boxes or, in a file that has none, of plain bullets. `lineOf` says where each entry is. */
export function readChecklist(lines: MarkdownLine[]): Backlog & { lineOf: Map<Entry, number> } {
  const backlog: Backlog = { format: "checklist", entries: [], notes: [], unboxed: [] };
  const items = readItems(lines, backlog);
  for (const item of items) finish(item);
  for (const item of items) readStatusField(item);
  orderNumberedPlan(items);
  const lineOf = new Map(items.map(({ entry, line }) => [entry, line]));
  return { ...backlog, entries: [...lineOf.keys()], lineOf };
}

/** Any page has bullets. They are taken for tasks where its name or a heading says so, or it holds nothing else. */
export function isPlainList(lines: MarkdownLine[], name: string): boolean {
  const written = lines.filter(({ text, literal, underline }) => text.trim() !== "" && !literal && !underline);
  const headings = written.flatMap(({ heading }) => heading?.title ?? []);
  // Where a Status field stands at the margin, the bullets are the fields of tasks that have headings.
  if (
    !written.some(({ text }) => BULLET.test(text)) ||
    written.some(({ text }) => /^\S/.test(text) && STATUS_FIELD.test(text) && BULLET.test(text))
  )
    return false;
  if (/change|history|news|readme|release/i.test(name) || /change ?log/i.test(headings[0] ?? "")) return false;
  const named = /to.?do|backlog|tasks|roadmap|plan\b|chores/i.test(`${name} ${headings[0]}`);
  const hasColumns = headings.some((title) => /^\W*(to.?do|done|doing|in progress)\W*$/i.test(title));
  return named || hasColumns || written.every(({ text, heading }) => heading || BULLET.test(text) || /^\s/.test(text));
}
