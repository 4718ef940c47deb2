import { type Imported, isOpen, type Listing } from "../../sdk/index.ts";
import { isMadeUp } from "../ids.ts";
import type { Plan, Planned } from "../plan.ts";
import { areAlike, type Likeness, likeness, plainTitle, type Weight, weightsIn, wordsOf } from "./wording.ts";

/** An imported task, with what its list last said of it. */
export type Known = Imported & {
  listing: Listing;
  /** Where no list is named, the tasks that were imported together are taken for one. */
  importedAt?: string;
};

export interface Matches {
  same: Map<Planned, Known>;
  /** Open records that may be a finished task in other words, or may be new work. */
  doubtful: Map<Planned, Known>;
  /** The tasks that this list had at the last sync, and has no record for now. */
  deleted: Known[];
}

interface Worded {
  task: Known;
  words: string[];
}

/** A word that more tasks share than this is no use for finding one, and comparing them all would be quadratic. */
const COMMON_WORD = 50;

/** The id under which a task makes way for another that has taken its own. */
export function formerId({ sourceId, taskId }: Known): string {
  return `${sourceId.slice(0, 400)}~task-${taskId}`;
}

/**
 * The tasks that came from this list. One system may have several, such as TODO.md and ROADMAP.md. A list of another
 * name is this one, renamed or in another checkout, when most of its items are here.
 */
function ownTasks(known: Known[], { list, records }: Plan): Known[] {
  const ids = new Set(records.map(({ id }) => id));
  const titles = new Set(records.map(({ title }) => title));
  const listed = known.filter(({ listing }) => !listing.removed);
  return [...Map.groupBy(listed, ({ listing, importedAt }) => listing.list ?? importedAt)].flatMap(([name, tasks]) => {
    const here = tasks.filter(({ sourceId, listing }) => ids.has(sourceId) || titles.has(listing.title));
    return name === list || here.length * 2 > tasks.length ? tasks : [];
  });
}

/** Pairs records with tasks in rounds, from the surest evidence to the weakest. */
class Pairing {
  readonly same = new Map<Planned, Known>();
  readonly doubtful = new Map<Planned, Known>();
  readonly #taken = new Set<Known | Planned>();

  free<Item extends Known | Planned>(items: Item[]): Item[] {
    return items.filter((item) => !this.#taken.has(item));
  }

  /** `sure` says whether the record is this task even if that is finished, and so would never be worked on. */
  pair(record: Planned, task: Known, sure = true): void {
    // Whatever the list cancelled and now has again is a new task, as a cancelled one cannot be reopened.
    if (this.#taken.has(record) || this.#taken.has(task) || (task.listing.withdrawn && record.status !== "cancelled"))
      return;
    const doubt = !sure && isOpen(record.status) && !isOpen(task.status);
    (doubt ? this.doubtful : this.same).set(record, task);
    this.#taken.add(record).add(task);
  }

  /** Pairs those with equal keys, in order. */
  by(
    records: Planned[],
    tasks: Known[],
    keys: [(record: Planned) => unknown, (task: Known) => unknown],
    sure: (task: Known) => boolean = () => true,
  ): void {
    const groups = Map.groupBy(this.free(tasks).reverse(), (task) => JSON.stringify(keys[1](task)));
    for (const record of this.free(records)) {
      const task = groups.get(JSON.stringify(keys[0](record)))?.pop();
      if (task) this.pair(record, task, sure(task));
    }
  }
}

const wasOpen = ({ listing }: Known): boolean => isOpen(listing.status);

function pairUnchanged(pairing: Pairing, records: Planned[], known: Known[]): void {
  // Equal items under one heading differ only by a suffix, which moves when one of them is deleted.
  for (const idOf of [(id: string) => id, (id: string) => id.replace(/~[\da-f]{8}(-\d+)*$/, "")]) {
    pairing.by(
      records,
      known.filter(({ listing }) => !listing.removed),
      [
        ({ id, title, status }) => [idOf(id), title, isOpen(status)],
        (task) => [idOf(task.sourceId), task.listing.title, wasOpen(task)],
      ],
    );
  }
  pairing.by(records, known, [
    ({ id, title }) => [id, plainTitle(title)],
    ({ sourceId, listing }) => [sourceId, plainTitle(listing.title)],
  ]);
}

/** Looks tasks up by keys that are made from their words. */
function indexBy(tasks: Worded[], keysOf: (word: string) => string[]): Map<string, Worded[]> {
  const index = new Map<string, Worded[]>();
  for (const task of tasks) {
    for (const key of task.words.flatMap(keysOf)) {
      const found = index.get(key);
      if (found) found.push(task);
      else index.set(key, [task]);
    }
  }
  return index;
}

function pairReworded(pairing: Pairing, records: Planned[], tasks: Known[], weight: Weight): void {
  const stems = (word: string): string[] => [`${word.slice(0, 3)}-`, `-${word.slice(-3)}`];
  const worded = tasks.map((task) => ({ task, words: wordsOf(task.listing.title) }));
  const byWord = indexBy(worded, (word) => [word]);
  let byStem: typeof byWord | undefined;
  const pairs = records.flatMap((record) => {
    const words = wordsOf(record.title);
    const alike = (index: typeof byWord, keys: string[]) => {
      const near = keys.map((key) => index.get(key) ?? []).filter(({ length }) => length <= COMMON_WORD);
      return [...new Set(near.flat())].flatMap(({ task, words: earlier }) => {
        const like = likeness(words, earlier, weight);
        // What was ticked and then cleared away has no claim on a new item that merely resembles it.
        return like && (wasOpen(task) || !isOpen(record.status) || like.sameWork) ? { record, task, ...like } : [];
      });
    };
    const found = alike(byWord, words);
    if (found.length > 0) return found;
    // The tasks that share a stem grow with the list, so they come second. Only a new word can be a corrected one.
    byStem ??= indexBy(worded, stems);
    return alike(byStem, words.filter((word) => !byWord.has(word)).flatMap(stems));
  });
  const best = (a: Likeness, b: Likeness): number => b.score - a.score;
  for (const { record, task, sameWork } of pairs.sort(best)) pairing.pair(record, task, sameWork && wasOpen(task));
}

/** An id that is made from an item's words and place changes with either. */
function pairByWords(pairing: Pairing, all: Planned[], records: Planned[], tasks: Known[]): void {
  if (records.length === 0 || tasks.length === 0) return;
  const weight = weightsIn(all.map(({ title }) => title));
  const now = Map.groupBy(records, ({ title }) => plainTitle(title));
  const before = Map.groupBy(tasks, ({ listing }) => plainTitle(listing.title));
  for (const [title, [record, ...others]] of now) {
    const [task, ...more] = before.get(title) ?? [];
    if (record && task && others.length + more.length === 0) pairing.pair(record, task, wasOpen(task));
  }
  pairReworded(
    pairing,
    records.filter(({ title }) => !before.has(plainTitle(title))),
    tasks.filter(({ listing }) => !now.has(plainTitle(listing.title))),
    weight,
  );
  // What is left shares its title with others, as "Write tests" does, so its parent and its section decide.
  const byId = new Map(all.map((record) => [record.id, record]));
  const parentOf = ({ parent = "" }: Planned): number | null =>
    pairing.same.get(byId.get(parent) as Planned)?.taskId ?? null;
  for (const parts of [4, 3, 2, 1]) {
    pairing.by(
      records,
      tasks,
      [
        (record) => [plainTitle(record.title), isOpen(record.status), parentOf(record), record.labels].slice(0, parts),
        (task) =>
          [plainTitle(task.listing.title), wasOpen(task), task.listing.parent ?? null, task.listing.labels].slice(
            0,
            parts,
          ),
      ],
      wasOpen,
    );
  }
  pairReworded(pairing, pairing.free(records), pairing.free(tasks), weight);
}

/** Where ids are row numbers, putting a row in gives the later ones each other's ids. */
function pairRenumbered(pairing: Pairing, records: Planned[], tasks: Known[]): void {
  const used = new Set(records.map(({ id }) => id));
  const displaced = tasks.filter(({ sourceId, taskId }) => used.has(sourceId) || sourceId.endsWith(`~task-${taskId}`));
  const had = new Set(tasks.map(({ sourceId }) => sourceId));
  const keys: Parameters<Pairing["by"]>[2] = [({ title }) => title, ({ listing }) => listing.title];
  pairing.by(records, displaced, keys);
  pairing.by(
    records.filter(({ id }) => had.has(id)),
    tasks,
    keys,
  );
}

/** The items that have no partner, by their section and the nearest item above that has one. */
function gapsIn<Item>(items: Item[], pairedId: (item: Item) => number | undefined, labels: (item: Item) => unknown) {
  let above = 0;
  const gaps = Map.groupBy(items, (item) => {
    const id = pairedId(item);
    above = id ?? above;
    return id === undefined ? JSON.stringify([above, labels(item) ?? []]) : "";
  });
  gaps.delete("");
  return gaps;
}

/**
 * An item that was rewritten from scratch has only its place left. So where as many items came as went between two
 * that stayed, each may be the one that it replaced. That matters when the board finished it before the list said so.
 */
function doubtReplaced(pairing: Pairing, records: Planned[], tasks: Known[]): void {
  const partners = new Map([...pairing.same, ...pairing.doubtful]);
  const paired = new Set(partners.values());
  // With nothing left of the old list, this is the next one.
  if (paired.size === 0) return;
  const went = gapsIn(
    tasks.toSorted((a, b) => a.taskId - b.taskId),
    (task) => (paired.has(task) ? task.taskId : undefined),
    ({ listing }) => listing.labels,
  );
  const came = gapsIn(
    records,
    (record) => partners.get(record)?.taskId,
    ({ labels }) => labels,
  );
  for (const [gap, added] of came) {
    const gone = went.get(gap);
    if (gone?.length !== added.length) continue;
    for (const [index, record] of added.entries()) {
      const task = gone[index] as Known;
      if (task.status === "done" && wasOpen(task) && isOpen(record.status) && isMadeUp(record.id))
        pairing.pair(record, task, false);
    }
  }
}

/** Finds the task that each record of an edited list stands for. */
export function match(plan: Plan, known: Known[]): Matches {
  const { records, stableIds } = plan;
  const unboxed = new Set(plan.unboxed);
  const own = ownTasks(known, plan).filter(({ sourceId }) => !unboxed.has(sourceId));
  const pairing = new Pairing();
  if (!stableIds) {
    pairUnchanged(pairing, records, known);
    const now = Map.groupBy(pairing.free(records), ({ id }) => isMadeUp(id));
    // A task from no named list may be from this one. That is enough to follow its rewording, though not to cancel it.
    const unnamed = known.filter(({ listing }) => listing.list === undefined && !listing.removed);
    const before = Map.groupBy(pairing.free([...new Set([...own, ...unnamed])]), ({ sourceId }) => isMadeUp(sourceId));
    pairByWords(pairing, records, now.get(true) ?? [], before.get(true) ?? []);
    pairRenumbered(pairing, now.get(false) ?? [], before.get(false) ?? []);
  }
  const byId = new Map(known.map((task) => [task.sourceId, task]));
  for (const record of pairing.free(records)) {
    const task = byId.get(record.id);
    // A plan that is written anew gives the ids of its finished work to other work.
    if (task) pairing.pair(record, task, stableIds || areAlike(record.title, task.listing.title));
  }
  if (!stableIds) doubtReplaced(pairing, records, own);
  const paired = new Set(pairing.same.values());
  const deleted = own.filter((task) => !paired.has(task));
  return { same: pairing.same, doubtful: pairing.doubtful, deleted };
}
