import { type SQL, sql } from "drizzle-orm";
import { LIMITS } from "../../protocol/limits.ts";
import type { Draft } from "../../rules/draft.ts";
import { iso } from "../../rules/values.ts";
import type { Extras } from "../commit.ts";
import { asJson, each, int, raw } from "../query.ts";
import { descendants, lineage, OPEN } from "./graph.ts";
import { ANSWERS_TO_OPERATOR } from "./twins.ts";

/** The tasks' ids, and those of their descendants that somebody holds. */
export function withHeldDescendants(...ids: number[]): SQL {
  return sql`${each(ids)} union select l.taskId from (${descendants(ids)}) d
    cross join allocations l indexed by allocations_one_holder on l.taskId = d.id and l.endedAt is null`;
}

/** Cancels the open descendants that the draft has not: a tree can be too large to load. */
export function cancelDescendants(
  draft: Draft,
  ids: number[],
  reason: string,
): Required<Pick<Extras, "writes" | "closed" | "ensures">> {
  const open = sql`select t.id from (${descendants(ids)}) d cross join tasks t on t.id = d.id where +t.status in ${raw(OPEN)}`;
  const data = { reason, changes: { status: "cancelled", escalation: null, finishedAt: iso(draft.now) } };
  return {
    writes: [
      sql`insert into events (at, type, actor, taskId, data) select ${int(draft.now)}, 'task.cancelled', ${draft.actor.name}, id, ${asJson(data)} from (${open})`,
      sql`update tasks set rev = rev + 1, status = 'cancelled', finishedAt = ${draft.now}, escalation = null, judgeAt = null, probeAt = null, awaitsVerifier = 0
        where id in (${open})`,
    ],
    closed: descendants(ids),
    ensures: [sql`(select count(*) from (${withHeldDescendants(...ids)})) = ${ids.length}`],
  };
}

/** Makes the holders of all that inherits from a task re-read. In SQL, so that none claims unseen meanwhile. */
export function demandRereads(id: number, reason: string): SQL {
  return sql`update allocations set rev = rev + 1, rereadReason = ${reason} where taskId in (${descendants(id, true)}) and endedAt is null`;
}

/** The ids of a task's open heirs that may pass the limits on constraints once `added` join theirs. */
export function heirsNearLimit(id: number, added: { chars: number; count: number }): SQL {
  // Bytes, since SQLite counts an emoji as one character and the rules as two. The rules judge exactly.
  return sql`select t.id from (${descendants(id, true)}) d cross join tasks t on t.id = d.id where +t.status in ${raw(OPEN)} and (
    select total(length(cast(c.value as blob))) + ${added.chars} > ${LIMITS.constraintChars} or count(*) + ${added.count} > ${LIMITS.constraints}
    from ${raw(lineage("t"))} cross join json_each(a.constraints) c)`;
}

/** True while `heirs` yields no task but these. */
export function noHeirsBut(heirs: SQL, known: number[]): SQL {
  return sql`not exists (${heirs} except ${each(known)})`;
}

/** The ids of a task's open heirs that are an operator's, or that one of an operator's was merged into or depends on. */
export function operatorsHeirs(id: number, followUps: boolean): SQL {
  return sql`select t.id from (${descendants(id, followUps)}) d cross join tasks t on t.id = d.id where +t.status in ${raw(OPEN)}
    and (t.operatorOwned or ${raw(ANSWERS_TO_OPERATOR)}) limit 1`;
}

export function noOperatorsHeirs(id: number, followUps: boolean): SQL {
  return sql`not exists (${operatorsHeirs(id, followUps)})`;
}

/** The ids of a task's open heirs whose lineage has more than `levels` tasks. */
export function heirsDeeperThan(id: number, levels: number): SQL {
  return sql`select t.id from (${descendants(id, true)}) d cross join tasks t on t.id = d.id
    where +t.status in ${raw(OPEN)} and (select count(*) from ${raw(lineage("t"))}) > ${levels}`;
}

export function heirsWithinDepth(id: number, maxDepth: number): SQL {
  return sql`not exists (${heirsDeeperThan(id, maxDepth)})`;
}
