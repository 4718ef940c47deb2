import type { SQL } from "drizzle-orm";
import type { Similar } from "../../protocol/tasks.ts";
import { sameTitle } from "../../rules/tasks/identity.ts";
import { type Profile, profile, rank } from "../../rules/tasks/lookalikes.ts";
import type { Wording } from "../../rules/tasks/terms.ts";
import { same } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import { each, type Query } from "../../store/query.ts";
import { type Candidate, linkLookalikes, type Neighbours, neighbours } from "../../store/tasks/lookalikes.ts";

export interface Comparison {
  /** For each text, its nearest tasks. */
  similar: Similar[][];
  /** Statements that keep the strong pairs from running together. */
  writes: SQL[];
}

/** Finds look-alikes with one read, which rides on a proposal's load. */
export class LookalikeSearch {
  readonly #profiles: Profile[];

  constructor(texts: Wording[]) {
    this.#profiles = texts.map(profile);
  }

  neighbours(projects: SQL, now: number): Query<Neighbours> {
    return neighbours(this.#profiles, projects, now);
  }

  /** `tasks` are the tasks that have these texts. They are compared with each other too. */
  compare(tasks: Candidate[], { candidates, frequencies }: Neighbours): Comparison {
    const subjects = tasks.map((task, index) => ({ task, id: task.id, ...(this.#profiles[index] as Profile) }));
    const others = candidates.map((task) => ({ task, id: task.id, ...profile(task) }));
    const pairs: [number, number][] = [];
    const similar = rank(subjects, others, frequencies).map((matches, index) =>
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

/** Compares a stored task with the board, in a round trip of its own. */
export async function compareTask(ctx: Context, task: Candidate): Promise<Comparison> {
  const search = new LookalikeSearch([task]);
  const { found } = await ctx.load({ found: search.neighbours(each([task.project ?? ""]), ctx.now) });
  return search.compare([task], found);
}
