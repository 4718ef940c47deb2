import type { Related } from "../../protocol/brief.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { CappedList, Relatives } from "../../rules/work/brief.ts";
import { KEYS_AGREE } from "../tasks/gates.ts";
import { ancestry } from "../tasks/graph.ts";

const LOOKALIKES_LISTED = 5;

/** Each yields the ids of one list's tasks, for the task `t`. One more than fits shows that the list goes on. */
const LISTS = {
  children: `select id from tasks where parent = t.id limit ${LIMITS.briefRelated + 1}`,
  dependencies: `select d.dependsOn as id from ${ancestry("t")} cross join dependencies d on d.taskId = a.id limit ${LIMITS.briefRelated + 1}`,
  lookalikes: `select id from (select h.id from tasks h indexed by tasks_done_title
        where h.titleKey = t.titleKey and h.twinHorizon is not null and ${KEYS_AGREE} order by h.twinHorizon desc limit 2)
      union all select id from tasks indexed by tasks_twin_done where twinKey = t.twinKey and twinHorizon >= t.id
      union all select h.id from lookalikes l cross join tasks h on h.id = l.otherId where l.taskId = t.id and ${KEYS_AGREE}
      limit ${LOOKALIKES_LISTED}`,
};
type ListName = keyof typeof LISTS;
const LIST_NAMES = Object.keys(LISTS) as ListName[];

/** Only the log has the reason for which a task was closed. */
const CLOSING_REASON = `iif(s.status in ('cancelled', 'rejected'), (select e.data ->> 'reason' from events e indexed by events_task
  where e.taskId = s.id and e.type = 'task.' || s.status order by e.seq desc limit 1), null)`;

/** The large fields of the related task `s`. They travel together, or not at all. */
const CONTENT = `json_object('labels', json(s.labels), 'input', json(s.input), 'output', json(s.output),
  'summary', coalesce(s.result ->> 'summary', s.handoff), 'reason', ${CLOSING_REASON})`;
const COMMIT =
  "iif(json_type(s.state, '$.commit') = 'text' and length(s.state ->> 'commit') <= 200, s.state ->> 'commit', null)";

/** A merged task is shown as its survivor. */
const MEMBERS = LIST_NAMES.map(
  (
    name,
    list,
  ) => `select t.id as taskId, ${list} as list, s.id, s.title, s.status, ${COMMIT} as commitId, ${CONTENT} as content
    from wanted cross join tasks t on t.id = wanted.id cross join tasks o on o.id in (${LISTS[name]})
    cross join tasks s on s.id = coalesce(o.duplicateOf, o.id) where s.id != t.id`,
).join(" union all ");

/**
 * The children, dependencies and look-alikes of the tasks in `wanted(id)`. Each is a row, since together they may pass
 * D1's 2 MB, and those past the brief's room come without their content.
 */
export const RELATED_ROWS = `select taskId, list, id, title, status, commitId,
    iif(sum(length(cast(content as blob))) over (partition by taskId order by list, id rows unbounded preceding)
      <= ${LIMITS.briefRelatedBytes}, content, null) as content
  from (${MEMBERS})`;

export interface RelatedRow extends Pick<Related, "id" | "title" | "status"> {
  taskId: number;
  list: number | null;
  commitId: string | null;
  content: string | null;
}

function present({ id, title, status, commitId: commit, content }: RelatedRow): Related {
  if (content !== null) return { id, title, status, commit, ...JSON.parse(content) };
  return { id, title, status, commit, omitted: `/v1/tasks/${id}` };
}

/** One task's rows, as the lists of its brief. */
export function relativesIn(rows: RelatedRow[]): Relatives & { capped: CappedList[] } {
  const rowsOf = (name: ListName): RelatedRow[] => rows.filter(({ list }) => list === LIST_NAMES.indexOf(name));
  const listOf = (name: ListName): Related[] => {
    const byId = Map.groupBy(rowsOf(name).slice(0, LIMITS.briefRelated), ({ id }) => id);
    return [...byId.values()].map(([row]) => present(row as RelatedRow));
  };
  return {
    children: listOf("children"),
    dependencies: listOf("dependencies"),
    lookalikes: listOf("lookalikes"),
    capped: (["children", "dependencies"] as const).filter((name) => rowsOf(name).length > LIMITS.briefRelated),
  };
}
