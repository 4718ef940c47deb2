// Controls, line and paragraph separators, and the marks that reorder text. Joiners stay: scripts and emoji need them.
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text that a terminal shows and never obeys. Line breaks and tabs stay. */
export function safeText(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, (found) => (/[\n\t]/.test(found) ? found : escaped(found)));
}

/** The same on one line, so that it cannot pose as another row. */
export function safeLine(text: string): string {
  return safeText(text).replace(/[\n\t]+/g, " ");
}

/** JSON that parses to the same value. `JSON.stringify` alone lets C1 controls and bidi overrides through. */
export function safeJson(value: unknown, indent?: number): string {
  return safeText(JSON.stringify(value, null, indent) ?? "null");
}
