import { distance } from "fastest-levenshtein";

const FILLERS = new Set("a an the to of in on for and with from is be it at by".split(" "));
// A plan's own numbering, which shifts when a step is put in: "T012 [P] [US1]" or "2.3".
const NUMBERING = /^[*_]*(?:t-?\d+[a-z]?|\d+(?:\.\d+)+|\d+(?=[.)]))[*_.:)]*\s+(?:\[\w+\]\s*)*/;
// Chinese and Japanese have no spaces, so each character counts as a word.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+[+#]*/gu;
const MOST_WORDS = 40;

/** A title without what does not change its meaning: case, spacing and numbering. */
export function plainTitle(title: string): string {
  return title.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").replace(NUMBERING, "");
}

export function wordsOf(title: string): string[] {
  return [...new Set(plainTitle(title).match(WORD))].filter((word) => !FILLERS.has(word)).slice(0, MOST_WORDS);
}

function isTypo(a: string, b: string): boolean {
  if (Math.max(a.length, b.length) < 4 || Math.abs(a.length - b.length) > 1 || /[\d+#]/.test(a + b)) return false;
  const edits = distance(a, b);
  return edits === 1 || (edits === 2 && [...a].sort().join("") === [...b].sort().join(""));
}

export interface Likeness {
  /** From 0 to 1. */
  score: number;
  /** No word was exchanged for another: words were only added, only dropped, or corrected. */
  sameWork: boolean;
}

export type Weight = (word: string) => number;

/** A word says less the more of a list's titles have it, as in "Add tests for …". */
export function weightsIn(titles: string[]): Weight {
  const counts = new Map<string, number>();
  for (const word of titles.flatMap(wordsOf)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (word) => 1 / Math.min(4, counts.get(word) ?? 1);
}

/** How one title is a rewording of the other, or undefined when it is not. */
export function likeness(a: string[], b: string[], weight: Weight = () => 1): Likeness | undefined {
  const [fewer, more] = a.length <= b.length ? [a, b] : [b, a];
  const total = (words: string[]): number => words.reduce((sum, word) => sum + weight(word), 0);
  const shared = fewer.filter((word) => more.includes(word) || more.some((other) => isTypo(word, other)));
  const score = (2 * total(shared)) / (total(a) + total(b));
  const sameWork = shared.length === fewer.length;
  return score > 0.5 || (sameWork && shared.length > 1) ? { score, sameWork } : undefined;
}

export function areAlike(title: string, other: string): boolean {
  return title === other || likeness(wordsOf(title), wordsOf(other)) !== undefined;
}
