import type { ReactNode } from "react";
import { HOUSE_RULE_CHARS } from "../../../worker/protocol/projects.ts";
import { useProject } from "../board/project.ts";
import { usePages } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { verdicts } from "../tasks/decisions.tsx";
import { TaskLink } from "../tasks/marks.tsx";
import { Actions } from "../ui/actions.tsx";
import { count, revealHidden } from "../ui/format.ts";
import { numbered, Section } from "../ui/layout.tsx";
import { More } from "../ui/states.tsx";
import { SettingsCard } from "./card.tsx";
import type { Owner } from "./owners.ts";

/** The lessons that would join this owner's rules. */
function Lessons({ project }: Pick<Owner, "project">): ReactNode {
  const viewer = useViewer();
  const pages = usePages(
    "listTasks",
    { status: "proposed", project: useProject(), limit: 200 },
    (reply) => reply.tasks,
  );
  const lessons = pages.data?.filter((task) => task.lesson && task.project === project) ?? [];
  if (lessons.length === 0) return null;
  return (
    <Section title="Lessons that wait for approval">
      <ul className="rows">
        {lessons.map((task) => (
          <li key={task.id}>
            <p className="prose">{revealHidden(task.title)}</p>
            <small>
              <TaskLink id={task.id} /> from {task.proposedBy}
            </small>
            <Actions actions={verdicts(viewer, task).map((action) => action && { ...action, key: undefined })} />
          </li>
        ))}
      </ul>
      <More pages={pages} />
    </Section>
  );
}

export function HouseRules({ owner }: { owner: Owner }): ReactNode {
  const rules = owner.settings.constraints as string[];
  return (
    <SettingsCard owner={owner} names={["constraints"]}>
      <ul className="bullets">
        {numbered(rules).map(([key, rule]) => (
          <li key={key} className="prose">
            {rule}
          </li>
        ))}
      </ul>
      <small>
        {owner.schemas.constraints?.description} {count(rules.join("").length)} of {count(HOUSE_RULE_CHARS)} characters
        are used.
      </small>
      <Lessons project={owner.project} />
    </SettingsCard>
  );
}
