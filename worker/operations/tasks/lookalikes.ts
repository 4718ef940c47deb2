import type { SQL } from "drizzle-orm";
import type { Similar } from "../../protocol/tasks.ts";
import { sameTitle } from "../../rules/tasks/identity.ts";
import { type Frequencies, type Profile, planSearch, profile, rank } from "../../rules/tasks/lookalikes.ts";
import type { Wording } from "../../rules/tasks/terms.ts";
import { same, unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Query } from "../../store/query.ts";
import {
  type Candidate,
  candidates,
  frequencies,
  linkLookalikes,
  type Neighbours,
  neighbours,
} from "../../store/tasks/lookalikes.ts";

const SHORT_TEXT_TERMS = 100;

export interface Comparison {
  /** For each text, its nearest tasks. */
  similar: Similar[][];
  /** Statements that keep the strong pairs from running together. */
  writes: SQL[];
}

/** Finds look-alikes: in one read for a short text, and otherwise in two, of which the first plans the second. */
export class LookalikeSearch {
  readonly #profiles: Profile[];

  constructor(texts: Wording[]) {
    this.#profiles = texts.map(profile);
  }

  /** The whole search as one read, if it is short enough for that. */
  atOnce(project: SQL, now: number): Query<Neighbours> | undefined {
    const [text, ...others] = this.#profiles;
    return text && others.length === 0 && text.counts.size <= SHORT_TEXT_TERMS
      ? neighbours(text, project, now)
      : undefined;
  }

  frequencies(): Query<Frequencies> {
    return frequencies(unique(this.#profiles.flatMap(({ counts }) => [...counts.keys()])));
  }

  candidates(known: Frequencies, now: number, subjects: Pick<Candidate, "project">[]): Query<Candidate[]> {
    const searches = this.#profiles.map((text) => planSearch(text, known));
    return candidates(searches, unique(subjects.map(({ project }) => project)), now);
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
          const namesake = sameTitle(task, other);
          if (strong && !namesake) pairs.push([task.id, other.id]);
          return {
            id: other.id,
            title: other.title,
            score,
            status: other.status,
            strong: keysAgree && (strong || namesake),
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
