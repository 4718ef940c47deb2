import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { isDecision } from "../../protocol/comment-text.ts";
import type { Draft } from "../../rules/draft.ts";
import { type CommentRow, commentsOf, type DecisionTotals } from "../../rules/tasks/history.ts";
import { build, insertRows, mapQuery, plainRows, type Query, raw, scalar, select } from "../query.ts";
import { comments } from "../schema/comments.ts";
import { lineage } from "./graph.ts";

const DECISION = "kind in ('answer', 'guidance')";
/** A brief carries this many of the comments that are no decisions, each up to this length. */
const RECENT_COMMENTS = 20;
const RECENT_CHARS = 4_000;

export const NEWEST_COMMENT = raw("(select max(id) from comments)");

export function commentWrites(draft: Draft): SQL[] {
  return insertRows(comments, commentsOf(draft));
}

export function commentPage(taskId: number, after: number, limit: number): Query<CommentRow[]> {
  const where = and(eq(comments.taskId, taskId), gt(comments.id, after));
  return select(build.select().from(comments).where(where).orderBy(comments.id).limit(limit));
}

function decisionsOn(taskId: number): SQL {
  return sql`from comments indexed by comments_decisions where taskId = ${taskId} and ${raw(DECISION)}`;
}

export function decisionTotals(taskId: number): Query<DecisionTotals> {
  const rows = plainRows<DecisionTotals>(sql`select count(*) as count,
    total(length(body)) + total(length(question)) + total(length(file)) as chars ${decisionsOn(taskId)}`);
  return mapQuery(rows, ([totals]) => totals as DecisionTotals);
}

export function decisionsUnchanged(taskId: number, { count }: DecisionTotals): SQL {
  return sql`(select count(*) ${decisionsOn(taskId)}) = ${count}`;
}

function asObject(body: string): string {
  return `json_object('id', c.id, 'taskId', c.taskId, 'author', c.author, 'role', c.role, 'kind', c.kind, 'body', ${body},
    'question', json(c.question), 'file', c.file, 'line', c.line, 'createdAt', c.createdAt)`;
}

/** The work that `t` reworks, all that bound it, and its earlier reworks. */
const REWORKED = `with recursive up(id) as (select t.reworkOf where t.reworkOf is not null
    union select p.parent from up cross join tasks p on p.id = up.id
    union select p.origin from up cross join tasks p on p.id = up.id)
  select id from up union select r.id from tasks r indexed by tasks_rework
    where r.reworkOf is not null and r.reworkOf = t.reworkOf and +r.status = 'done' and r.reverts is null`;

/** A decision binds the tasks that a constraint would, and it follows its task through a merge. */
const DECIDED_ON = `select a.id from ${lineage("t")} union select id from (${REWORKED})
  union select m.id from ${lineage("t")} cross join tasks m indexed by tasks_duplicate on m.duplicateOf = a.id`;
const RECENT = `select id from comments indexed by comments_task where taskId = t.id and not ${DECISION}
  order by id desc limit ${RECENT_COMMENTS + 1}`;
/** An ellipsis in the text itself would make the whole batch a two-byte string, which is three times as slow to send. */
const CLIPPED = `iif(length(c.body) > ${RECENT_CHARS}, substr(c.body, 1, ${RECENT_CHARS}) || char(8230), c.body)`;

/** Yields `taskId, comment` for the briefs of the tasks in `wanted(id)`. Each is a row, so no row grows with a history. */
export const BRIEF_COMMENTS = `select t.id as taskId, ${asObject("c.body")} as comment from wanted cross join tasks t on t.id = wanted.id
    cross join comments c indexed by comments_decisions on c.taskId in (${DECIDED_ON}) and c.${DECISION}
  union all select t.id, ${asObject(CLIPPED)} from wanted cross join tasks t on t.id = wanted.id
    cross join comments c on c.id in (${RECENT})`;

/** One task's rows of `BRIEF_COMMENTS`, as the lists of its brief. */
export function historyIn(rows: string[]): { decisions: CommentRow[]; comments: CommentRow[]; goesOn: boolean } {
  const all = rows.map((row): CommentRow => JSON.parse(row)).sort((a, b) => a.id - b.id);
  const others = all.filter((comment) => !isDecision(comment));
  return {
    decisions: all.filter(isDecision),
    comments: others.slice(-RECENT_COMMENTS),
    goesOn: others.length > RECENT_COMMENTS || others.some(({ body }) => body.length > RECENT_CHARS),
  };
}

export function taskExists(id: number): Query<number> {
  return scalar(sql`exists (select 1 from tasks where id = ${id})`);
}
