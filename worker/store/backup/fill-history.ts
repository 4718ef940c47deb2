import { raw } from "../query.ts";

/**
 * Makes the comments of an export that has none from its event log, as a migration does for a database.
 * Such a log has guidance only where it changed: when it was given again, the handoff says that it answered.
 */
export const FILL_COMMENTS = raw(`with roles as materialized (
    select seq, data ->> '$.agent.name' as name, data ->> '$.agent.role' as role from events
    where type in ('agent.created', 'agent.updated')),
  resolved as (
    select e.*, (select q.data -> '$.changes.escalation.question' from events q indexed by events_task
      where q.taskId = e.taskId and q.seq < e.seq and q.type = 'task.escalated' order by q.seq desc limit 1) as question
    from events e where type = 'task.resolved'),
  decided as (
    select r.*, coalesce(data ->> '$.changes.guidance', (select g.data ->> '$.changes.guidance' from events g indexed by events_task
      where g.taskId = r.taskId and g.seq < r.seq and g.data ->> '$.changes.guidance' is not null
        and substr(r.data ->> '$.changes.handoff', -43 - length(r.question ->> 'text'))
          = 'The latest guidance answers this question: ' || (r.question ->> 'text')
      order by g.seq desc limit 1)) as guidance
    from resolved r),
  said as (
    select seq, at, actor, taskId, 'handoff' as kind, null as question, coalesce(data ->> '$.changes.handoff',
      iif(type = 'allocation.ended' and data ->> 'reason' = 'released', data ->> 'note', null)) as body
    from events where taskId is not null and type != 'task.resolved'
    union all select seq, at, actor, taskId, 'question', data -> '$.changes.escalation.question',
      data ->> '$.changes.escalation.question.text' from events where type = 'task.escalated'
    union all select seq, at, actor, taskId, 'summary', null, data ->> '$.changes.verification.summary'
    from events where type = 'task.submitted'
    union all select seq, at, actor, taskId, iif(guidance is null, 'plain', iif(question is null, 'guidance', 'answer')), question,
      coalesce(guidance, iif(question is not null and data ->> 'action' = 'retry', 'Sent back with no answer.', null))
    from decided)
insert into comments (taskId, kind, author, role, createdAt, question, body)
select taskId, kind, actor, coalesce((select role from roles where name = actor and roles.seq < said.seq order by seq desc limit 1),
  'operator'), at, question, body
from said where body != '' and not exists (select 1 from comments) order by seq, kind`);

/** The same for the once-only keys that tasks were refused. */
export const FILL_REFUSALS = raw(`insert into refused_effects (taskId, effectId)
select r.taskId, max(e.id) from events r join effects e on e.onceKey = r.data ->> 'onceKey' and e.createdAt <= r.at
where r.type = 'effect.requested' and not r.data ->> 'allowed' and not exists (select 1 from refused_effects)
group by r.seq on conflict do nothing`);
