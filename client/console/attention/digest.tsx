import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { type Activity, totals, useActivity } from "../board/activity.ts";
import { cache } from "../board/cache.ts";
import { board } from "../board/client.ts";
import { useProject } from "../board/project.ts";
import { TaskLink } from "../tasks/marks.tsx";
import { Actions } from "../ui/actions.tsx";
import { dateTime, usd } from "../ui/format.ts";
import { Badge, Stats } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { perform } from "../ui/toasts.tsx";

const FINISHED_SHOWN = 3;

/** Each agent's own place in the log: how far it has caught up in the console, on the board or on one project. */
function sinceSeen(project: string | undefined): { cursor: string; project?: string; bucketSeconds: number } {
  return { cursor: project ? `console.${project}`.slice(0, 64) : "console", project, bucketSeconds: 604_800 };
}

async function markSeen(since: ReturnType<typeof sinceSeen>, { through }: Activity): Promise<void> {
  await board.saveCursor({ name: since.cursor, seq: through });
  await cache.resetQueries({ queryKey: ["getActivity", since] });
}

function Finished({ finished, total }: Activity): ReactNode {
  if (finished.length === 0) return null;
  return (
    <ul className="finished" aria-label="Done most recently">
      {finished.slice(0, FINISHED_SHOWN).map((task) => (
        <li key={task.id} className="line-up">
          <CircleCheck />
          <TaskLink {...task} />
          {task.how !== "checks" && <Badge tone="warn">{task.how}</Badge>}
          <span className="muted">{task.usd > 0 && usd(task.usd)}</span>
        </li>
      ))}
      {total.done > FINISHED_SHOWN && (
        <li>
          <Link className="link" to="/tasks?status=done">
            All that is done
          </Link>
        </li>
      )}
    </ul>
  );
}

/** What happened since the viewer's saved cursor. */
export function Digest(): ReactNode {
  const since = sinceSeen(useProject());
  const { query, addEarlier } = useActivity(since);
  return (
    <section className="digest" aria-label="Since you last looked">
      <Loaded query={query}>
        {(activity) =>
          activity.firstAt === null ? (
            <p className="muted">Nothing has happened since you last looked.</p>
          ) : (
            <>
              <div className="line-up">
                <h2>{activity.complete ? "Since you last looked" : "The latest part of what you missed"}</h2>
                <span className="muted grow minor">from {dateTime(activity.firstAt)}</span>
                <Actions
                  actions={[
                    !activity.complete && { label: "Add earlier events", run: () => perform(addEarlier) },
                    { label: "Mark as seen", key: "s", run: () => perform(() => markSeen(since, activity)) },
                  ]}
                />
              </div>
              <Stats of={totals(activity.total)} />
              <Finished {...activity} />
            </>
          )
        }
      </Loaded>
    </section>
  );
}
