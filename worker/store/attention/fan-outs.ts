import { LIMITS } from "../../protocol/limits.ts";

/** The proposed task `s` was filed in one call with `t`, under one parent. Such tasks have ids in a row. */
const SAME_BATCH = "s.createdAt = t.createdAt and s.proposedBy = t.proposedBy";
const SIBLINGS = "tasks s indexed by tasks_parent where s.parent = t.parent and s.status = 'proposed'";

const BATCH = `select s.id from ${SIBLINGS} and s.id between t.id and t.id + ${LIMITS.planTasks} and ${SAME_BATCH}`;
const LEADS_BATCH = `not coalesce((select ${SAME_BATCH} from ${SIBLINGS} and s.id < t.id order by s.id desc limit 1), 0)`;

/** The proposals. The children that one call filed are one item, whose key outlasts a decision on some of them. */
export const PROPOSALS = `select id, id as taskId, title, createdAt as since, null as reason,
    iif(size > 1, taskIds, null) as taskIds, iif(parent is null, id, parent || ':' || proposedBy) as identity,
    proposedBy || ' proposed it' || iif(size > 1, ' and ' || (size - 1) || ' more, as children of task ' || parent, '') || '.' as detail
  from (select *, json_array_length(taskIds) as size from (select t.id, t.title, t.createdAt, t.parent, t.proposedBy,
      iif(t.parent is null, null, (select json_group_array(id) from (${BATCH}))) as taskIds
    from tasks t where t.status = 'proposed' and (t.parent is null or ${LEADS_BATCH})))`;
