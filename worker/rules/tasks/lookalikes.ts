import { taskTerms, terms, type Wording, withoutRetryMark } from "./terms.ts";

const LISTED = 5;
const TITLE_WEIGHT = 3;
const STRONG_SCORE = 0.6;
/** A search visits about this many index entries, however large the board is. */
export const POSTINGS = 1_000;
export const SEARCHED_TERMS = 24;
export const FEW_TERMS = 4;

const FILLERS = new Set(
  "a an and are as at be been by for from has have in into is it its of on or should that the their this to was we when which will with".split(
    " ",
  ),
);

/** A text, ready to be compared. */
export interface Profile {
  title: string;
  titleTerms: string[];
  /** The weight of each term. The title's come first. */
  counts: Map<string, number>;
}

/** How many tasks of a sample of the board hold each term that was asked about. */
export interface Frequencies {
  tasks: number;
  sampled: number;
  holders: Map<string, number>;
}

/** How to find the tasks that are worth scoring. */
export interface Search {
  /** The tasks that best match any of these terms. */
  anyOf: string[];
  /** For each list, the latest tasks whose title holds all of it. */
  titles: string[][];
}

export interface Match<Other> {
  other: Other;
  score: number;
  /** A high score, and no word that tells the two apart. */
  strong: boolean;
}

export function profile(task: Wording): Profile {
  const bare = withoutRetryMark(task.title);
  const { title, outcome } = taskTerms({ title: bare, outcome: task.outcome === task.title ? bare : task.outcome });
  const counts = new Map<string, number>();
  const count = (found: string[], weight: number): void => {
    for (const term of found) if (!FILLERS.has(term)) counts.set(term, (counts.get(term) ?? 0) + weight);
  };
  count(title, TITLE_WEIGHT);
  const titleTerms = [...counts.keys()];
  count(outcome, 1);
  return { title: bare, titleTerms, counts };
}

/** Spends a fixed effort on the terms that say most for what they cost. */
export function planSearch({ titleTerms, counts }: Profile, { tasks, sampled, holders }: Frequencies): Search {
  const scale = tasks / Math.max(1, sampled);
  const cost = (term: string): number => ((holders.get(term) ?? 0) + 0.5) * scale;
  // In a whole sample, a term that no task holds can match nothing.
  const known = [...counts.keys()].filter((term) => scale > 1 || holders.has(term));
  const worth = new Map(known.map((term) => [term, (counts.get(term) as number) / cost(term)]));
  const anyOf: string[] = [];
  let room = POSTINGS;
  for (const term of known.sort((a, b) => (worth.get(b) as number) - (worth.get(a) as number))) {
    if (anyOf.length === SEARCHED_TERMS) break;
    if (cost(term) > room && holders.has(term)) continue;
    anyOf.push(term);
    room -= cost(term);
  }
  const common = titleTerms.filter((term) => holders.has(term) && !anyOf.includes(term));
  const fallback = anyOf.length < FEW_TERMS && common.length < titleTerms.length ? common : [];
  const titles = [titleTerms, fallback].filter(({ length }) => length > 0);
  return { anyOf, titles: titles.map((list) => list.slice(0, SEARCHED_TERMS)) };
}

/** Inverse document frequency. A term that was not asked about is taken to be as rare as the average one. */
function rarity(subjects: Profile[], { sampled, holders }: Frequencies): (term: string) => number {
  const known = new Map<string, number>();
  for (const { counts } of subjects)
    for (const term of counts.keys()) known.set(term, Math.log(1 + (sampled + 1) / ((holders.get(term) ?? 0) + 1)));
  const usual = [...known.values()].reduce((sum, value) => sum + value, 0) / known.size;
  return (term) => known.get(term) ?? usual;
}

function unitVector({ counts }: Profile, idf: (term: string) => number): [string, number][] {
  const weights = [...counts].map(([term, count]): [string, number] => [term, (1 + Math.log(count)) * idf(term)]);
  const length = Math.sqrt(weights.reduce((sum, [, weight]) => sum + weight * weight, 0));
  return weights.map(([term, weight]) => [term, weight / length]);
}

/** Names such as C++ and F#, whose terms are those of other names. */
function namesWithSymbols(title: string): string[] {
  return title.toLowerCase().match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]+[+#]+(?![\p{L}\p{N}])/gu) ?? [];
}

/** What a bag of terms loses of a title: its symbols, the order of the parts of a number, and which way a thing goes. */
function details(title: string): string[] {
  const all = terms(title);
  const directions = all.flatMap((term, index) => {
    if (term !== "to" && term !== "into" && term !== "from") return [];
    return `${term === "from" ? "from" : "to"} ${all.slice(index + 1).find((next) => !FILLERS.has(next))}`;
  });
  return [...directions, ...(title.match(/[\p{Sm}\p{Sc}\p{So}]+|\d+(?:[./:-]\d+)+/gu) ?? [])];
}

function toldApart(a: Profile, b: Profile): boolean {
  const hasOwn = (items: (title: string) => string[], one: Profile, other: Profile): boolean => {
    const theirs = items(other.title);
    return items(one.title).some((item) => !theirs.includes(item));
  };
  if (hasOwn(namesWithSymbols, a, b) || hasOwn(namesWithSymbols, b, a)) return true;
  if (hasOwn(details, a, b) && hasOwn(details, b, a)) return true;
  const extra = (one: Profile, other: Profile): string[] =>
    one.titleTerms.filter((term) => !other.titleTerms.includes(term));
  const [onlyA, onlyB] = [extra(a, b), extra(b, a)];
  // Siblings swap one word of a title for another, and often name each other further down.
  if (onlyA.length > 0 && onlyB.length > 0) return true;
  return onlyA.some((term) => !b.counts.has(term)) || onlyB.some((term) => !a.counts.has(term));
}

/** For each subject, the nearest of the other subjects and the candidates, by the cosine of TF-IDF vectors. */
export function rank<Task extends Profile & { id: number }>(
  subjects: Task[],
  candidates: Task[],
  frequencies: Frequencies,
): Match<Task>[][] {
  const idf = rarity(subjects, frequencies);
  const pool = [...subjects, ...candidates];
  const vectors = pool.map((task) => unitVector(task, idf));
  const postings = new Map(
    subjects.flatMap(({ counts }) => [...counts.keys()].map((term) => [term, [] as number[][]])),
  );
  for (const [index, vector] of vectors.entries())
    for (const [term, weight] of vector) postings.get(term)?.push([index, weight]);

  return subjects.map((subject, own) => {
    const scores = new Float64Array(pool.length);
    for (const [term, weight] of vectors[own] ?? [])
      for (const [index = 0, theirs = 0] of postings.get(term) ?? [])
        scores[index] = (scores[index] ?? 0) + weight * theirs;
    return pool
      .map((other, index) => ({ other, score: Math.round((scores[index] ?? 0) * 1000) / 1000 }))
      .filter(({ other, score }) => score > 0 && other.id !== subject.id)
      .sort((a, b) => b.score - a.score || b.other.id - a.other.id)
      .slice(0, LISTED)
      .map(({ other, score }) => ({ other, score, strong: score >= STRONG_SCORE && !toldApart(subject, other) }));
  });
}
