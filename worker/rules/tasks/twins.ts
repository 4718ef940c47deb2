import type { Draft } from "../draft.ts";
import { type Edges, findCycle } from "./cycles.ts";
import { sameWording } from "./identity.ts";
import { keepTwinsApart, mergeTwin } from "./merging.ts";
import { areLinked, lostTerms, type MergeSide, writtenByOperator } from "./strictness.ts";

/** A task that a claim could have, and its twins. */
export interface TwinGroup {
  candidate: MergeSide;
  twins: MergeSide[];
}

export function twinGroups(candidateIds: number[], sides: MergeSide[]): TwinGroup[] {
  const byKey = Map.groupBy(sides, ({ facts }) => facts.twinKey);
  return candidateIds.flatMap((id) => {
    const candidate = sides.find(({ task }) => task.id === id && task.status === "queued");
    const twins = candidate && byKey.get(candidate.facts.twinKey)?.filter((side) => side !== candidate);
    return candidate && twins ? { candidate, twins } : [];
  });
}

function keptApart(survivor: MergeSide, { task, facts }: MergeSide): boolean {
  const { id } = survivor.task;
  // The last test keeps a third twin from swallowing both of a pair that was unmerged.
  return (
    survivor.task.distinctFrom.includes(task.id) ||
    facts.apartFrom.some(
      (other) => other.id === id || other.duplicateOf === id || (other.open && other.twinKey === facts.twinKey),
    )
  );
}

function mayReplace(survivor: MergeSide, replaced: MergeSide): boolean {
  return (
    !replaced.task.hasOpenChildren &&
    !keptApart(survivor, replaced) &&
    !areLinked(survivor, replaced) &&
    lostTerms(survivor, replaced).length === 0
  );
}

/** Whether the twin has a better right to the work. If a copy could always run, refiling would escape every brake. */
function comesFirst(twin: MergeSide, candidate: MergeSide): boolean {
  const { task, facts } = candidate;
  const { twinHorizon, started } = twin.facts;
  // Without a key, a task that was proposed after its twin was done is the job's next run.
  if (twinHorizon !== null) return task.dedupKey !== null || twinHorizon >= task.id;
  if (facts.started || (twin.task.status !== "queued" && twin.task.status !== "escalated")) return false;
  if (started) return true;
  const isCopy = twin.task.id < task.id && sameWording(twin.task, task) && !writtenByOperator(candidate);
  return isCopy && lostTerms(candidate, twin).length > 0;
}

/** The twin that has made the candidate needless, if one has. */
export function survivorOf({ candidate, twins }: TwinGroup): MergeSide | undefined {
  const able = twins.filter((twin) => comesFirst(twin, candidate) && mayReplace(twin, candidate));
  return able.find(({ task }) => task.status === "done") ?? able[0];
}

/** The escalated twins that a worker's copy must wait for, and that the `lookalike` gate does not know of yet. */
function escalatedOriginals({ candidate: { task, facts }, twins }: TwinGroup): MergeSide[] {
  if (facts.proposerRole !== "worker") return [];
  return twins.filter(
    ({ task: { id, status } }) => status === "escalated" && id < task.id && !task.distinctFrom.includes(id),
  );
}

export function mayRun(group: TwinGroup): boolean {
  return survivorOf(group) === undefined && escalatedOriginals(group).length === 0;
}

/**
 * Merges each candidate that a twin has made needless, and leaves to the `lookalike` gate each that must wait for an
 * escalated one. `edges` holds all that the survivors wait for.
 */
export function setAsideCandidates(draft: Draft, groups: TwinGroup[], edges: Edges[]): void {
  const merges: Edges[] = [];
  for (const group of groups) {
    const { task } = group.candidate;
    // What was loaded of it no longer says all that it stands for.
    if (merges.some(({ duplicateOf }) => duplicateOf === task.id)) continue;
    const survivor = survivorOf(group)?.task.id;
    if (survivor !== undefined) {
      // A survivor that still waits may be waiting for this very twin. Then both must run.
      const merged: Edges = { ...task, status: "duplicate", duplicateOf: survivor };
      if (edges.some(({ id }) => id === task.id) && findCycle([...edges, ...merges, merged])) {
        keepTwinsApart(draft, task, survivor);
      } else {
        mergeTwin(draft, task, survivor);
        merges.push(merged);
      }
    } else {
      for (const twin of escalatedOriginals(group)) keepTwinsApart(draft, task, twin.task.id);
    }
  }
}

/** Merges into a candidate that is about to be allocated the queued twins that it may replace, and returns their ids. */
export function mergeQueuedTwins(draft: Draft, { candidate, twins }: TwinGroup): number[] {
  const merged = twins.filter((twin) => twin.task.status === "queued" && mayReplace(candidate, twin));
  for (const { task } of merged) mergeTwin(draft, task, candidate.task.id);
  return merged.map(({ task }) => task.id);
}
