const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;
/** White space, control characters, and the marks that turn the direction of text. */
const GAPS = /[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu;
const ZERO_WIDTH_SPACE = "\u200b";

function flatten(text: string): string {
  return text.replace(GAPS, " ").trim();
}

const FORMS = {
  /** Whole lines of Markdown. Each is marked, so none can pass for a heading, a rule or another author's. */
  block: (text: string) => `> ${text.split(LINE_BREAK).join("\n> ")}`,
  /** Within a line, between quotation marks that it cannot close. */
  inline: (text: string) => JSON.stringify(flatten(text)),
  /** The rest of a line whose start says what it is, such as a title in a heading. */
  line: flatten,
  /** A line for a chat service or a forge: it mentions nobody, and disguises no link. */
  chat: (text: string) =>
    flatten(text)
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;")
      .replaceAll("@", `@${ZERO_WIDTH_SPACE}`)
      .replaceAll("](", `]${ZERO_WIDTH_SPACE}(`),
};

/**
 * Marks text that an agent or a person wrote, so that it cannot pose as part of the brief, prompt or notice around it.
 *
 * @example `## The worker's summary\n${quote(summary)}`
 * @example `Task 12 (${quote(title, "inline")}) awaits approval.`
 */
export function quote(text: string, form: keyof typeof FORMS = "block"): string {
  return FORMS[form](text);
}
