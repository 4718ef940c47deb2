import { type SQL, sql } from "drizzle-orm";
import { changedFields, type Draft, type Tracked } from "../rules/draft.ts";
import type { AllocationRow } from "../rules/model.ts";
import { unique } from "../rules/values.ts";
import { mailWrites } from "./mail/notices.ts";
import { spendWrites } from "./projects/spend.ts";
import { allOf, asJson, assignments, commas, each, insertRows, raw } from "./query.ts";
import { events } from "./schema/board.ts";
import { allocations } from "./schema/work.ts";
import { type Session, sessionUnchanged } from "./session.ts";
import { commentWrites } from "./tasks/comments.ts";
import { refreshBlocked } from "./tasks/gates.ts";
import { contractsUnchanged } from "./tasks/proposals.ts";
import { followersSince, followSurvivors } from "./tasks/twins.ts";
import { gateSeeds, noOpenChildren, stillAlone, type TaskChange, tasksUnchanged, taskWrites } from "./tasks/writes.ts";

/** What a commit needs besides its draft. */
export interface Extras {
  /** Conditions that the decision relied on, checked before the writes. */
  requires?: (SQL | undefined)[];
  /** Tasks that the decision read without changing, and that must not have changed either. */
  reliesOn?: number[];
  /** Statements to run after the draft's own. */
  writes?: SQL[];
  /** Yields the ids of tasks that `writes` closed. */
  closed?: SQL;
  /** Conditions checked after the writes. */
  ensures?: (SQL | undefined)[];
  /** Statements to run last, when the gates are up to date with all the rest. */
  afterwards?: SQL[];
}

/** A statement that aborts its batch unless every condition holds. */
export function guard(conditions: (SQL | undefined)[]): SQL[] {
  return conditions.some(Boolean) ? [sql`insert into guards select 1 where (${allOf(...conditions)}) is not 1`] : [];
}

function touched<Row extends object>(rows: Iterable<Tracked<Row>>): Tracked<Row>[] {
  return [...rows].filter((row) => Object.keys(changedFields(row)).length > 0);
}

function allocationsUnchanged(changes: Tracked<AllocationRow>[]): SQL | undefined {
  if (changes.length === 0) return undefined;
  return sql`not exists (select 1 from json_each(${asJson(changes.map(({ after }) => [after.id, after.rev]))}) j
    cross join allocations l on l.id = j.value ->> 0 where l.rev != j.value ->> 1)`;
}

/** A task goes back to the queue only if what it inherits is within the limits, so that must not have changed. */
function inheritanceUnchanged(draft: Draft, changes: TaskChange[]): SQL | undefined {
  const queued = changes.filter(
    ({ before, after }) => before && before.status !== "queued" && after.status === "queued",
  );
  const above = new Set(queued.flatMap(({ after }) => draft.lineage(after).slice(1)));
  const loaded = [...above].flatMap(({ id }) => draft.tasks.get(id)?.before ?? []);
  return loaded.length > 0 ? contractsUnchanged(loaded) : undefined;
}

/**
 * The one commit path: a draft as the statements of one batch. The batch first checks that all that the
 * decision relied on still holds, and aborts if not.
 */
export function commitStatements(draft: Draft, session: Session, extras: Extras, heldAllocation?: number): SQL[] {
  draft.logRemainder();
  const tasks = touched(draft.tasks.values());
  const leases = touched(draft.allocations.values());
  const relied = (extras.reliesOn ?? []).flatMap((id) => draft.tasks.get(id) ?? []);
  const held = heldAllocation === undefined ? undefined : draft.allocations.get(heldAllocation);
  const merged = tasks.filter(
    ({ before, after }) => before && after.duplicateOf !== before.duplicateOf && after.duplicateOf !== null,
  );
  const alone = stillAlone(tasks);
  const linked = alone ? [] : tasks;
  const { own, spread } = gateSeeds(linked);
  const moved = [each(spread), extras.closed, merged.length > 0 && followersSince(session.head)];
  const spreadSeeds = sql.join(
    moved.flatMap((ids) => (ids ? sql`select * from (${ids})` : [])),
    raw(" union "),
  );
  return [
    ...guard([
      sessionUnchanged(session),
      tasksUnchanged(unique([...tasks, ...relied])),
      alone,
      inheritanceUnchanged(draft, tasks),
      allocationsUnchanged(held ? [held, ...leases] : leases),
      ...(extras.requires ?? []),
    ]),
    ...taskWrites(tasks),
    ...leases.map(
      (lease) =>
        sql`update allocations set rev = rev + 1, ${commas(assignments(allocations, changedFields(lease)))} where id = ${lease.after.id}`,
    ),
    ...insertRows(
      events,
      draft.events.map((event) => ({ at: draft.now, ...event })),
    ),
    ...(merged.length > 0 ? followSurvivors(each(merged.map(({ after }) => after.id)), draft.now) : []),
    ...commentWrites(draft),
    ...mailWrites(draft),
    ...spendWrites(draft),
    ...(extras.writes ?? []),
    ...(own.length + spread.length > 0 || extras.closed ? [refreshBlocked(each(own), spreadSeeds)] : []),
    ...guard([noOpenChildren(linked), ...(extras.ensures ?? [])]),
    ...(extras.afterwards ?? []),
  ];
}
