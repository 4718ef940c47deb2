import { type SQL, sql } from "drizzle-orm";
import { type AttentionItem, type AttentionKind, VERIFIER_GRACE_MS } from "../../protocol/attention.ts";
import { OVERVIEW_BOUNDS } from "../../protocol/limits.ts";
import { effectEtag, type Tagged, taskEtag } from "../../rules/etags.ts";
import type { AttentionSample } from "../../rules/metrics.ts";
import type { Asker } from "../../rules/presence.ts";
import { iso } from "../../rules/values.ts";
import { FREE_OUTAGES } from "../../rules/work/leases.ts";
import { UNSETTLED } from "../effects.ts";
import { each, mapQuery, plainRows, type Query, raw } from "../query.ts";
import { OPEN_LAST_TASK } from "../schedules.ts";
import { nearlyFull } from "../storage/size.ts";
import { lineage, OPEN, OUT_OF_MONEY } from "../tasks/graph.ts";
import { PROPOSALS } from "./fan-outs.ts";
import { haltedRunners, unattendedWork } from "./halts.ts";
import { parkedTasks } from "./parked.ts";
import { unfitTasks } from "./unfit.ts";

/** One kind of thing that needs attention. It yields `id` (for paging), `taskId`, `title`, `detail`, `since`, `reason`. */
interface Source {
  kind: AttentionKind;
  /** A source that sifts tasks looks at no more than `sifted` of them, when that is given. */
  rows: (now: number, askers: Asker[], sifted?: number) => SQL;
  /** The column that its keys are made from, if not `id`. */
  identity?: string;
  /** It also yields `taskIds`, for an item that stands for several tasks. */
  groups?: true;
}

const ms = (isoText: string): string => `cast(round(unixepoch(${isoText}, 'subsec') * 1000) as integer)`;
const OF_TASK = "t.id, t.id as taskId, t.title";
const WAITING_FOR = "t.verification ->> 'waitingFor'";

/** The tasks of one index as `t`, or the first `sifted` of them, with the start of a `where`. */
function among(index: string, condition: string, sifted?: number): string {
  const all = `tasks t indexed by ${index} where ${condition}`;
  return sifted === undefined ? all : `(select t.* from ${all} limit ${sifted}) t where 1`;
}

const awaiting = (sifted?: number): string => among("tasks_awaiting", "t.awaitsVerifier = 1", sifted);

function escalations(condition: string): Source["rows"] {
  return (_now, _askers, sifted) =>
    raw(`select ${OF_TASK}, t.escalation ->> 'detail' as detail, ${ms("t.escalation ->> 'at'")} as since, t.escalation ->> 'reason' as reason,
        t.escalation -> 'question' as question
      from ${among("tasks_status", "t.status = 'escalated'", sifted)} and t.escalation ->> 'reason' ${condition}`);
}

const stranded = (detail: string, reason: string): string =>
  `select ${OF_TASK}, ${detail} as detail, t.createdAt as since, '${reason}' as reason`;

/**
 * Open tasks whose finished funder has no money left, and all below them. Only a follow-up or an unmerged task can
 * outlive its funder.
 */
const UNFUNDED = `with recursive below(id) as (
    select t.id from tasks t indexed by tasks_outliving where (t.origin is not null or t.distinctFrom != '[]') and t.finishedAt is null
      and exists (select 1 from ${lineage("t")} where +a.status not in ${OPEN} and ${OUT_OF_MONEY})
    union select c.id from below cross join tasks c on c.parent = below.id) select id from below`;

/** In the order that the list shows them. */
const SOURCES: Source[] = [
  {
    kind: "restore",
    rows: () =>
      raw(`select 1 as id, null as taskId, 'Once-only effects wait for a go-ahead' as title,
        'The board was restored, and has forgotten any later effects. Cancel or amend the tasks that would repeat one, then give the go-ahead.' as detail,
        since, null as reason from upkeep where kind = 'restored' and until is null`),
  },
  {
    kind: "budget",
    rows: (
      now,
    ) => sql`select rowid as id, null as taskId, iif(project = '', 'The board', 'The project ' || project) || ' has spent its daily budget' as title,
        'Nothing new is granted until ' || strftime('%Y-%m-%dT%H:%MZ', until / 1000, 'unixepoch') || '. Then work goes on by itself; raise dailyBudget to go on now.' as detail,
        reachedAt as since, nullif(project, '') as reason
      from daily_spend indexed by daily_spend_reached where reachedAt is not null and until > ${now}`,
  },
  { kind: "storage", rows: nearlyFull },
  { kind: "question", rows: escalations("= 'question'") },
  { kind: "escalation", rows: escalations("!= 'question'") },
  {
    kind: "alarm",
    rows: () =>
      raw(`select id, null as taskId, title, detail, raisedAt as since, kind as reason, chainIds
        from alarms indexed by alarms_open where level = 'alarm' and closedAt is null`),
  },
  {
    kind: "effect",
    rows: () =>
      raw(`select e.id, e.taskId, t.title, 'Nobody settled the effect on ' || e.target || ' with the key ' || e.onceKey || '.' as detail, l.endedAt as since, null as reason
        from (select * from effects indexed by effects_unsettled where ${UNSETTLED}) e
        cross join allocations l on l.id = e.allocationId cross join tasks t on t.id = e.taskId where l.endedAt is not null`),
  },
  { kind: "proposal", rows: () => raw(PROPOSALS), identity: "identity", groups: true },
  {
    kind: "verification",
    rows: (
      now,
      _askers,
      sifted,
    ) => sql`select * from (${raw(`select ${OF_TASK}, 'No verifier has taken it.' as detail, ${ms("t.verification ->> 'submittedAt'")} as since, null as reason
        from ${awaiting(sifted)} and ${WAITING_FOR} is null
        and not exists (select 1 from allocations l indexed by allocations_one_holder where l.taskId = t.id and l.endedAt is null)`)})
      where since <= ${now - VERIFIER_GRACE_MS}`,
  },
  {
    kind: "verification",
    // One cause is one item, however many tasks wait for it. SQLite takes the other columns from the row of the min().
    rows: (_now, _askers, sifted) =>
      raw(`select min(t.id) as id, t.id as taskId, t.title, ${WAITING_FOR} as detail, ${ms("t.verification ->> 'submittedAt'")} as since, 'blocked' as reason
        from ${awaiting(sifted)} and ${WAITING_FOR} is not null group by t.project, ${WAITING_FOR}`),
  },
  {
    kind: "stranded",
    rows: () =>
      raw(`${stranded("'It depends on a task that was cancelled or rejected.'", "dependency")}
        from tasks t indexed by tasks_stranded where t.status = 'queued' and t.blocked = 2`),
  },
  {
    kind: "stranded",
    rows: () =>
      raw(`${stranded("'Its assignee ' || g.name || ' cannot take work.'", "assignee")}
        from agents g cross join tasks t indexed by tasks_assigned on t.assignee = g.name and t.status = 'queued'
        where g.status != 'active' or g.role != 'worker'`),
  },
  {
    kind: "stranded",
    rows: () =>
      raw(`${stranded("'A finished task pays for it, and has no money left. Raise that task''s budget, or cancel this one.'", "budget")}
        from (${UNFUNDED}) u cross join tasks t on t.id = u.id where +t.status = 'queued' and t.blocked = 0`),
  },
  { kind: "stranded", rows: unfitTasks, groups: true },
  {
    kind: "stranded",
    rows: () =>
      raw(`${stranded("'Its worker has given it back ' || t.outages || ' times for an outage. It goes on trying.'", "outages")}
        from tasks t indexed by tasks_outages where t.outages >= ${FREE_OUTAGES} and t.finishedAt is null and +t.status in ('queued', 'active')`),
  },
  { kind: "runner", rows: haltedRunners },
  { kind: "runner", rows: unattendedWork },
  { kind: "stranded", rows: parkedTasks },
  {
    kind: "late",
    rows: (now) =>
      sql`select ${raw(OF_TASK)}, 'It is past its due time, and still ' || t.status || '.' as detail, t.dueAt as since, null as reason
        from tasks t indexed by tasks_late where t.dueAt <= ${now} and t.finishedAt is null`,
  },
  {
    kind: "schedule",
    rows: () =>
      raw(`select id, taskId, 'The schedule ' || name as title, skippedSince as since, iif(fault is null, 'open', 'refused') as reason,
          coalesce('The board refused its task. ' || fault, 'It files nothing while its last task, ' || taskId || ', is open.') as detail
        from (select rowid as id, name, skippedSince, fault, ${OPEN_LAST_TASK} as taskId from schedules where skippedSince is not null)
        where fault is not null or taskId is not null`),
  },
];

/** A place in the list: a source, and the last id shown from it. */
export type AttentionPlace = [source: number, id: number];
export type PlacedItem = AttentionItem & { place: AttentionPlace };

interface ItemRow {
  key: string;
  id: number;
  taskId: number | null;
  title: string;
  detail: string;
  since: number;
  reason: string | null;
  chainIds?: string;
  tagged: string | null;
  taskIds?: string | null;
  eachTagged: string | null;
  question?: string | null;
}

const TAG = `json_object('id', t.id, 'status', t.status, 'version', t.version, 'retries', t.retries, 'answers', t.answers,
  'escalation', json_object('at', t.escalation ->> 'at', 'detail', t.escalation ->> 'detail'))`;
/** What the etag of the item `i`'s task is made of, and those of its `taskIds`. */
const TAGGED = raw(`(select ${TAG} from tasks t where t.id = i.taskId)`);
const EACH_TAGGED = raw(
  `(select json_group_array(${TAG}) from json_each(i.taskIds) j cross join tasks t on t.id = j.value)`,
);

function etagOf(kind: AttentionKind, tagged: string | null): string | undefined {
  if (kind === "effect") return effectEtag({ happened: null, settledAt: null, settledBy: null });
  return tagged === null ? undefined : taskEtag(JSON.parse(tagged) as Tagged);
}

function present(
  kind: AttentionKind,
  source: number,
  { key, id, taskId, title, detail, since, reason, chainIds, taskIds, question, tagged, eachTagged }: ItemRow,
): PlacedItem {
  return {
    key,
    kind,
    taskId: taskId ?? undefined,
    effectId: kind === "effect" ? id : undefined,
    etag: etagOf(kind, tagged),
    ...(chainIds && { alarmId: id, chainIds: JSON.parse(chainIds) }),
    ...(taskIds && { taskIds: JSON.parse(taskIds), etags: (JSON.parse(eachTagged ?? "[]") as Tagged[]).map(taskEtag) }),
    ...(question && { question: JSON.parse(question) }),
    reason: reason ?? undefined,
    ...{ title, detail, since: iso(since), place: [source, id] },
  };
}

function keyed({ kind, rows, identity = "id" }: Source, now: number, askers: Asker[]): SQL {
  return sql`(select ${raw(`'${kind}:' || coalesce(reason || ':', '') || ${identity} || ':' || since`)} as key, * from (${rows(now, askers)}))`;
}

/** Yields the key of every item. The unions are nested, since D1 takes only five terms in one. */
export function attentionKeys(now: number, askers: Asker[]): SQL {
  return SOURCES.map((source) => sql`select key from ${keyed(source, now, askers)}`).reduce(
    (before, next) => sql`select key from (${before}) union all ${next}`,
  );
}

/** Up to `limit` items of each source, in no order, so that reading can stop there. */
export function attentionSamples(
  now: number,
  askers: Asker[],
  limit: number,
): Record<`source${number}`, Query<AttentionSample[]>> {
  const sample = ({ kind, rows }: Source): Query<AttentionSample[]> =>
    plainRows(sql`select ${kind} as kind, since from (${rows(now, askers, OVERVIEW_BOUNDS.counted)}) limit ${limit}`);
  return Object.fromEntries(SOURCES.map((from, source) => [`source${source}`, sample(from)]));
}

/** For `wanted`: the items of these projects' tasks and budgets, and those of the whole board. */
export function ofProjects(projects: string[]): SQL {
  return sql`iif(taskId is null, iif(key like 'runner:%', coalesce((select h.project from halts h where h.rowid = i.id) in (${each(projects)}), 1),
    iif(key like 'schedule:%', coalesce((select s.task ->> 'project' from schedules s where s.rowid = i.id) in (${each(projects)}), 0),
    key not like 'budget:%' or reason is null or reason in (${each(projects)}))),
    (select p.project from tasks p where p.id = taskId) in (${each(projects)}))`;
}

/** One query for each source from `after` on. Their results, joined in order, are the list. */
export function attentionQueries(
  now: number,
  askers: Asker[],
  after: AttentionPlace,
  limit: number,
  wanted: SQL = raw("1"),
): Record<`source${number}`, Query<PlacedItem[]>> {
  const queries = SOURCES.map((from, source) => {
    const statement = sql`select *, ${TAGGED} as tagged, ${from.groups ? EACH_TAGGED : raw("null")} as eachTagged
      from ${keyed(from, now, askers)} i where id > ${source === after[0] ? after[1] : 0} and ${wanted} order by id limit ${limit}`;
    return [
      `source${source}`,
      mapQuery(plainRows<ItemRow>(statement), (found) => found.map((row) => present(from.kind, source, row))),
    ];
  });
  return Object.fromEntries(queries.slice(after[0]));
}
