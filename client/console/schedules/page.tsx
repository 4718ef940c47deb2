import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import type { Schedule } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useProject } from "../board/project.ts";
import { usePages } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { TaskLink } from "../tasks/marks.tsx";
import { Actions, type MaybeAction } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Badge, Code, Page, Properties } from "../ui/layout.tsx";
import { Empty, Paged } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { perform } from "../ui/toasts.tsx";
import { ScheduleDialog } from "./form.tsx";

function RemoveDialog({ name }: { name: string }): ReactNode {
  const remove = (): Promise<string> => board.removeSchedule({ name }).then(() => `Removed ${name}.`);
  return (
    <FormDialog title={`Remove ${name}`} submit="Remove" danger onSubmit={remove}>
      <p>The tasks that it has filed stay.</p>
    </FormDialog>
  );
}

function ScheduleCard({ schedule }: { schedule: Schedule }): ReactNode {
  const { can } = useViewer();
  const { name, cron, timeZone, task, paused, nextAt, lastTaskId, skippedSince, fault } = schedule;
  const run = async (): Promise<string> => `Filed #${(await board.runSchedule({ name })).task.id}.`;
  const actions: MaybeAction[] = [
    can("runSchedule") && { label: "Run now", run: () => perform(run) },
    can("setSchedule") && {
      label: paused ? "Unpause" : "Pause",
      run: () => perform(() => board.setSchedule({ name, paused: !paused })),
    },
    can("setSchedule") && { label: "Edit", run: () => openDialog(<ScheduleDialog schedule={schedule} />) },
    can("removeSchedule") && { label: "Remove", run: () => openDialog(<RemoveDialog name={name} />) },
  ];
  return (
    <section className="card stack" aria-label={name}>
      <div className="line-up">
        <h2 className="grow prose">{name}</h2>
        {paused && <Badge tone="warn">paused</Badge>}
      </div>
      {skippedSince && (
        <p className="callout warn prose">
          {fault
            ? `The board refused its task. ${fault}`
            : "It skipped an occurrence, since its last task was still open."}
        </p>
      )}
      <Properties
        of={{
          Task: <span className="prose">{task.title}</span>,
          Project: task.project,
          When: (
            <>
              <Code>{cron}</Code> {timeZone}
            </>
          ),
          Next: nextAt && <Ago time={nextAt} />,
          "Last filed": lastTaskId && <TaskLink id={lastTaskId} />,
        }}
      />
      <Actions actions={actions} />
    </section>
  );
}

export function SchedulesPage(): ReactNode {
  const { can } = useViewer();
  const project = useProject();
  const pages = usePages("listSchedules", {}, (reply) =>
    reply.schedules.filter(({ task }) => !project || task.project === project),
  );
  const add = {
    label: "Add a schedule",
    key: "a",
    tone: "primary",
    run: () => openDialog(<ScheduleDialog />),
  } as const;
  const empty = (
    <Empty icon={CalendarClock} title="No schedules">
      A schedule files a task at set times.
    </Empty>
  );
  return (
    <Page title="Schedules" tools={<Actions actions={[can("setSchedule") && add]} />}>
      <Paged pages={pages} empty={empty}>
        {(schedules) => (
          <div className="cards small">
            {schedules.map((schedule) => (
              <ScheduleCard key={schedule.name} schedule={schedule} />
            ))}
          </div>
        )}
      </Paged>
    </Page>
  );
}
