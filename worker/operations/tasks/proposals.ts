import type { SQL } from "drizzle-orm";
import type { Similar } from "../../protocol/tasks.ts";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { presentTask } from "../../rules/present.ts";
import type { Proposal } from "../../rules/tasks/admission.ts";
import { planRefs, proposeTasks } from "../../rules/tasks/admission.ts";
import type { Edges } from "../../rules/tasks/cycles.ts";
import { unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { rolesOf } from "../../store/agents.ts";
import type { Extras } from "../../store/commit.ts";
import { settingsByName } from "../../store/projects/settings.ts";
import { mapQuery, type Query } from "../../store/query.ts";
import { family, orHeldBy } from "../../store/tasks/family.ts";
import { acyclicAbove, edgesAbove, edgesOf } from "../../store/tasks/graph.ts";
import type { Candidate, Neighbours } from "../../store/tasks/lookalikes.ts";
import {
  childCounts,
  childrenWithin,
  contractsUnchanged,
  openProposalsWithin,
  projectOf,
  proposalCounts,
  reserveTaskIds,
  takeChildren,
  takeNextTaskId,
} from "../../store/tasks/proposals.ts";
import { LookalikeSearch } from "./lookalikes.ts";

/** Ids that no task has, for trying a proposal out. */
export const TRIAL_IDS = 2 ** 50;

const isId = (target: unknown): target is number => typeof target === "number";

/**
 * What a check for cycles through new tasks must read. Only an earlier parent can wait for one. The wait can come
 * back through an earlier dependency or, when new tasks are `linked` to each other, through another parent.
 */
export function edgesAround(
  parents: number[],
  dependencies: number[],
  linked: boolean,
): { edges: Query<Edges[]>; mayCycle: boolean } {
  const mayCycle = parents.length > 0 && (dependencies.length > 0 || (linked && parents.length > 1));
  return { edges: mayCycle ? edgesAbove(parents, dependencies) : edgesOf(dependencies), mayCycle };
}

const CONTENDED_MS = 5_000;
const lastConflictAt = new WeakMap<D1Database, number>();

/** Proposals that come together would fight for the next id, so for a while after a conflict each sets its own aside. */
function isContended({ call, services: { db }, now }: Context): boolean {
  if (call.conflicts > 0) lastConflictAt.set(db, now);
  return Math.abs(now - (lastConflictAt.get(db) ?? -Infinity)) < CONTENDED_MS;
}

interface Prepared {
  firstId: number;
  found: Candidate[];
  requires?: SQL[];
  writes?: SQL[];
}

/**
 * The first id and the look-alikes of the `tried` tasks. A task whose search came with the load takes the next id in its
 * commit. All others spend a round trip, in which they set ids aside.
 */
async function prepare(
  ctx: Context,
  search: LookalikeSearch,
  tried: LoadedTask[],
  { frequencies, candidates }: Pick<Neighbours, "frequencies"> & Partial<Neighbours>,
  nextId: number | null,
): Promise<Prepared> {
  if (candidates && nextId !== null) return { firstId: nextId, found: candidates, ...takeNextTaskId(nextId) };
  return ctx.load({ firstId: reserveTaskIds(tried.length), found: search.candidates(frequencies, ctx.now, tried) });
}

/** Decides a proposal of one task or many, and says what its commit must check. It adds to `begun`, if given. */
export async function draftProposal(
  ctx: Context,
  proposal: Proposal,
  begun?: Draft,
): Promise<{ draft: Draft; tasks: LoadedTask[]; similar: Similar[][]; extras: Extras }> {
  const { entries } = proposal;
  const parents = unique(entries.map(({ parent }) => parent).filter(isId));
  const dependencies = unique(entries.flatMap(({ dependsOn = [] }) => dependsOn).filter(isId));
  const linked = entries.some(({ dependsOn = [] }) => !dependsOn.every(isId));
  const { edges, mayCycle } = edgesAround(parents, dependencies, linked);
  const search = new LookalikeSearch(entries.map(({ title, outcome = title }) => ({ title, outcome })));
  const project = ctx.ifAuthenticated(projectOf(entries[0] ?? {}, ctx.me));
  const atOnce = isContended(ctx) ? undefined : search.atOnce(project, ctx.now);
  const loaded = await ctx.load({
    ...family(orHeldBy(parents, ctx.me)),
    edges,
    roles: rolesOf(entries.flatMap(({ assignee }) => assignee ?? [])),
    childCounts: childCounts(parents, ctx.me),
    projects: settingsByName(unique(entries.flatMap(({ project }) => project ?? []))),
    counts: proposalCounts(ctx.me),
    near: atOnce ?? mapQuery(search.frequencies(), (frequencies) => ({ frequencies })),
  });
  const known = { ...loaded, ...loaded.counts };
  // With real ids, a number that names no task could name one of its own. And a refusal must set none aside.
  const tried = proposeTasks(ctx.draft(known), proposal, known, TRIAL_IDS);
  const { firstId, found, ...ids } = await prepare(ctx, search, tried, known.near, known.nextTaskId);

  const draft = begun?.include(known) ?? ctx.draft(known);
  const tasks = proposeTasks(draft, proposal, known, firstId);
  const { actor: caller, policy } = draft;
  const requires = known.tasks.length > 0 ? [takeChildren(parents), contractsUnchanged(known.tasks)] : [];
  const ensures = [
    mayCycle ? acyclicAbove(parents) : undefined,
    parents.length > 0 && caller.role !== "operator" ? childrenWithin(parents, policy.maxChildren) : undefined,
    tasks.some(({ admitted }) => !admitted) ? openProposalsWithin(caller.name, policy.maxOpenProposals) : undefined,
  ];
  // A worker's right to its parent rests on its allocation of that task.
  const held = draft.liveAllocations().filter(({ agent }) => agent === caller.name);
  ctx.fence = (held.find(({ taskId }) => parents.includes(taskId)) ?? held.at(-1))?.id;
  const { similar, writes } = search.compare(tasks, found, known.near.frequencies);
  const extras = {
    requires: [...(ids.requires ?? []), ...requires],
    writes: [...(ids.writes ?? []), ...writes],
    ensures,
  };
  return { draft, tasks, similar, extras };
}

export const propose: Handler<"propose"> = async (ctx, input) => {
  const { draft, tasks, similar, extras } = await draftProposal(ctx, { entries: [input], at: () => "" });
  return ctx.commit(draft, { task: presentTask(tasks[0] as LoadedTask), similar: similar.flat() }, extras);
};

export const plan: Handler<"plan"> = async (ctx, input) => {
  const proposal = { entries: input.tasks, at: (index: number) => `tasks.${index}.` };
  const { draft, tasks, similar, extras } = await draftProposal(ctx, proposal);
  const refs = Object.fromEntries(planRefs(proposal, tasks[0]?.id as number));
  return ctx.commit(draft, { tasks: tasks.map((task) => presentTask(task)), refs, similar }, extras);
};
