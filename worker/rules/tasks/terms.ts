/** How much of an outcome is searched. Its start says what a task is about; the rest is mostly logs. */
export const SEARCHED_CHARS = 2_000;

const TERM_CHARS = 40;
const ASCII = /^[ -~\s]*$/;
const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{scx=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}";
const UNSPACED_RUNS = new RegExp(`[${UNSPACED}]+`, "gu");

export interface Wording {
  title: string;
  outcome: string;
}

/** Scripts without spaces are cut into overlapping pairs of characters. */
function pairs(run: string): string {
  const chars = [...run];
  return ` ${chars.map((char, index) => char + (chars[index + 1] ?? "")).join(" ")} `;
}

function words(text: string): string[] {
  if (ASCII.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const unaccented = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  const folded = unaccented.normalize("NFC").toUpperCase().toLowerCase();
  const spaced = folded.replace(/[^\p{L}\p{N}\p{M}]+/gu, " ").replace(UNSPACED_RUNS, pairs);
  return spaced.match(/\S+/g) ?? [];
}

function singular(word: string): string {
  if (word.length > TERM_CHARS) return [...word].slice(0, TERM_CHARS).join("");
  if (word.length < 4 || !word.endsWith("s") || /[siu]s$/.test(word)) return word;
  return word.endsWith("ies") ? `${word.slice(0, -3)}y` : word.slice(0, -1);
}

/** A text's words without case, accents or plurals. They hold only letters and digits, so none is an FTS operator. */
export function terms(text: string): string[] {
  return words(text).map(singular);
}

/** The terms of a task's title, and of its outcome where that says something else. */
export function taskTerms({ title, outcome }: Wording): { title: string[]; outcome: string[] } {
  return { title: terms(title), outcome: outcome === title ? [] : terms(outcome.slice(0, SEARCHED_CHARS)) };
}

const COUNTED_RETRY = String.raw`(?:(?:re)?try|attempt|take) ?#?\d+|(?:second|third|another|new|\d+(?:nd|rd|th)) (?:try|attempt)`;
const ANY_RETRY = `${COUNTED_RETRY}|(?:try )?again|once more`;
// "Retry" alone is often what a task is about, so it counts only when punctuation sets it off.
const SET_OFF = `(?:${ANY_RETRY}|retry|redo)`;
const RETRY_MARK = new RegExp(
  String.raw`^(?:[(\[]${SET_OFF}[)\]]|${SET_OFF}(?::| [\u2013\u2014-])) |(?: ?[(\[]${SET_OFF}[)\]]|(?:[:,]| [\u2013\u2014-]) ${SET_OFF}| (?:${ANY_RETRY}))$`,
  "gi",
);

/** A title without the words, at its start or its end, that only say that this is another try. */
export function withoutRetryMark(title: string): string {
  return title.replace(RETRY_MARK, "") || title;
}
