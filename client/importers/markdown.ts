import MarkdownIt from "markdown-it";

export interface Heading {
  level: number;
  title: string;
}

export interface MarkdownLine {
  text: string;
  /** In a fenced block, a comment or front matter, where nothing is a heading or an item. */
  literal: boolean;
  heading?: Heading;
  /** The row of `=` or `-` that makes the line above a heading. */
  underline?: boolean;
  /** Which of the document's tables it is a row of. */
  table?: number;
}

/** The level of a line that is all in bold, which people write for the smallest of headings. */
export const CAPTION = 7;

export const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;

const FRONT_MATTER = /^---[ \t]*\n[\w"'-]+:.*\n(?:(?:[\w"'-]+:.*|[ \t-].*)?\n){0,200}?---[ \t]*(?=\n|$)/;

// Only blocks matter here, and the text within them is kept as it was typed.
const parser = new MarkdownIt({ html: true }).disable(["inline", "linkify", "replacements", "smartquotes"]);

/**
 * Liberties with CommonMark, so that a list reads as its author meant: a tag such as `<details>` does not
 * swallow the lines below it, a fence counts however far it is indented, and any space may follow a #.
 */
function lenient(text: string): string {
  return text
    .replace(/^(#+)\s/, "$1 ")
    .replace(/^(\s*)<(?!!--)/, "$1_")
    .replace(/^\s{4,}(?=```|~~~)/, "");
}

function captionIn(text: string): Heading | undefined {
  const bold = /^(?:\*\*|__)([^*_]+?):?(?:\*\*|__):?\s*$/.exec(text)?.[1];
  return bold ? { level: CAPTION, title: bold.trim() } : undefined;
}

/** Each line, with what the parser makes of the block that it is in. */
export function markdownLines(markdown: string): MarkdownLine[] {
  const matter = FRONT_MATTER.exec(markdown)?.[0].split("\n").length ?? 0;
  const lines = markdown.split("\n").map((text, index): MarkdownLine => ({ text, literal: index < matter }));
  const source = lines.map(({ text, literal }) => (literal ? "" : lenient(text).replaceAll("\r", " "))).join("\n");
  const tokens = parser.parse(source, {});
  for (const [index, { type, map, tag, markup }] of tokens.entries()) {
    if (!map || !["fence", "html_block", "table_open", "heading_open"].includes(type)) continue;
    const block = lines.slice(map[0], map[1]);
    if (type === "table_open") for (const line of block) line.table = index;
    else if (type !== "heading_open") for (const line of block) line.literal = true;
    else markHeading(block, Number(tag.slice(1)), markup.startsWith("#") ? tokens[index + 1]?.content : undefined);
  }
  for (const line of lines) if (!line.literal) line.heading ??= captionIn(line.text);
  return lines;
}

/** A heading within a bullet or a quotation does not begin a section. */
function markHeading(block: MarkdownLine[], level: number, title: string | undefined): void {
  const [last, above] = block.toReversed() as [MarkdownLine, MarkdownLine?];
  if (title !== undefined) {
    if (/^ {0,3}#/.test(last.text)) last.heading = { level, title };
  } else if (above && /^(={3}|-{3})/.test(last.text) && /^[\p{L}\p{N}][^:]*$/u.test(above.text)) {
    // With a colon, it is a sentence or a field that a rule happens to follow.
    above.heading = { level, title: above.text.trim() };
    last.underline = true;
  }
}

/** The lines under every heading that has one of these names, and after a line that begins `Name:`. */
export function linesUnder(markdown: string, names: string): MarkdownLine[] {
  const named = new RegExp(`^[^a-z]*(?:${names})\\b`, "i");
  const label = new RegExp(`^[*_]*(?:${names})[*_]*:[*_]*\\s*(.*)$`, "i");
  let level: number | undefined;
  return markdownLines(markdown).flatMap((line) => {
    const { text, heading, literal, underline } = line;
    if (heading && level !== undefined && heading.level <= level) level = undefined;
    if (level !== undefined) return underline || /^\s*<!--.*-->\s*$/.test(text) ? [] : line;
    const rest = literal ? undefined : label.exec(text)?.[1];
    if (heading ? named.test(heading.title) : rest !== undefined) level = heading?.level ?? CAPTION;
    return rest ? { text: rest, literal } : [];
  });
}

export function criteriaIn(markdown: string): string {
  const lines = linesUnder(markdown, "acceptance criteria|definition of done").map(({ text }) => text);
  // What a GitHub issue form writes for a field that was left empty.
  return lines
    .filter((text) => text.trim() !== "_No response_")
    .join("\n")
    .trim();
}
