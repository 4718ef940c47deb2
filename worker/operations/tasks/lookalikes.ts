import type { SQL } from "drizzle-orm";
import type { Similar } from "../../protocol/tasks.ts";
import { titleKey } from "../../rules/tasks/identity.ts";
import { type Frequencies, type Profile, planSearch, profile, rank } from "../../rules/tasks/lookalikes.ts";
import type { Wording } from "../../rules/tasks/terms.ts";
import { same, unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Query } from "../../store/query.ts";
import { type Candidate, candidates, frequencies, linkLookalikes } from "../../store/tasks/search.ts";

/** The tasks scored for one text, and the fewest for each of a plan's. */
const SCORED = { alone: 20, inPlan: 3 };

export interface Comparison {
  /** For each text, its nearest tasks. */
  similar: Similar[][];
  /** Statements that keep the strong pairs from running together. */
  writes: SQL[];
}

/** Finds look-alikes with two reads, which ride on the round trips that a proposal makes anyway. */
export class LookalikeSearch {
  readonly #profiles: Profile[];

  constructor(texts: Wording[]) {
    this.#profiles = texts.map(profile);
  }

  frequencies(): Query<Frequencies> {
    return frequencies(unique(this.#profiles.flatMap(({ counts }) => [...counts.keys()])));
  }

  candidates(known: Frequencies, now: number, subjects: Pick<Candidate, "project">[]): Query<Candidate[]> {
    const searches = this.#profiles.map((text) => planSearch(text, known));
    return candidates(
      searches,
      Math.max(SCORED.inPlan, Math.ceil(SCORED.alone / searches.length)),
      now,
      unique(subjects.map(({ project }) => project)),
    );
  }

  /** `tasks` are the tasks that have these texts. They are compared with each other too. */
  compare(tasks: Candidate[], found: Candidate[], known: Frequencies): Comparison {
    const subjects = tasks.map((task, index) => ({ task, id: task.id, ...(this.#profiles[index] as Profile) }));
    const others = found.map((task) => ({ task, id: task.id, ...profile(task) }));
    const pairs: [number, number][] = [];
    const similar = rank(subjects, others, known).map((matches, index) =>
      matches
        .filter(({ other }) => other.task.project === tasks[index]?.project)
        .map(({ other: { task: other }, score, strong: alike }) => {
          const task = tasks[index] as Candidate;
          const keysAgree = task.dedupKey === null || other.dedupKey === null || task.dedupKey === other.dedupKey;
          const strong = alike && same(task.input, other.input);
          // The gate finds equal titles by itself.
          const sameTitle = titleKey(task) === titleKey(other);
          if (strong && !sameTitle) pairs.push([task.id, other.id]);
          return {
            id: other.id,
            title: other.title,
            score,
            status: other.status,
            strong: keysAgree && (strong || sameTitle),
          };
        }),
    );
    return { similar, writes: linkLookalikes(pairs) };
  }
}

/** Compares a stored task with the board, in two round trips of its own. */
export async function compareTask(ctx: Context, task: Candidate): Promise<Comparison> {
  const search = new LookalikeSearch([task]);
  const { known } = await ctx.load({ known: search.frequencies() });
  const { found } = await ctx.load({ found: search.candidates(known, ctx.now, [task]) });
  return search.compare([task], found, known);
}
