import { raw } from "../query.ts";

/** Books the spend of an export that has it only in its event log, as a migration does for a database. */
export const FILL_SPEND = raw(`insert into spend (at, taskId, agent, project, tokens, microUsd)
  select at - at % 900000, taskId, actor, '', total(data ->> 'tokens'), total(round((data ->> 'usd') * 1e6)) from events
  where type = 'spend.recorded' and not exists (select 1 from spend) group by 1, 2, 3 order by 1, 2, 3`);
