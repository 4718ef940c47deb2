import type { ReactNode } from "react";
import { isRefusal, LIMITS, type Schedule } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useProject } from "../board/project.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, TextField } from "../ui/fields.tsx";
import { changesFrom, type Values } from "../ui/values.ts";

/** The board would take a new schedule of an old name as a change to the old one. */
async function expectUnused(name: string): Promise<void> {
  const known = await board.getSchedule({ name }).catch((error: unknown) => {
    if (!isRefusal(error, "not_found")) throw error;
  });
  if (known) throw new Error(`There is already a schedule ${name}.`);
}

/** Fields of its task that the form lacks, such as checks, stay as they are. */
export function ScheduleDialog({ schedule }: { schedule?: Schedule }): ReactNode {
  const project = useProject();
  const task = schedule?.task;
  const save = async (values: Values): Promise<string> => {
    const name = schedule?.name ?? values.required("name").trim();
    if (!schedule) await expectUnused(name);
    const hours = values.number("dueInHours");
    const typed = {
      cron: values.required("cron"),
      timeZone: values.required("timeZone").trim(),
      task: {
        ...task,
        title: values.required("title"),
        outcome: values.text("outcome"),
        project: values.text("project")?.trim(),
        dueInSeconds: hours && Math.round(hours * 3_600),
      },
    };
    await board.setSchedule({ name, ...changesFrom(schedule ?? {}, typed) });
    return `Saved the schedule ${name}.`;
  };
  return (
    <FormDialog title={schedule ? `Edit ${schedule.name}` : "Add a schedule"} submit="Save" wide onSubmit={save}>
      <div className="field-row">
        {!schedule && <Field label="Name" name="name" required />}
        <Field
          label="Cron"
          name="cron"
          required
          defaultValue={schedule?.cron}
          placeholder="0 9 * * MON-FRI"
          hint="Minute, hour, day, month and weekday."
        />
        <Field
          label="Time zone"
          name="timeZone"
          required
          defaultValue={schedule?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
        />
      </div>
      <Field label="Title" name="title" required maxLength={LIMITS.title} defaultValue={task?.title} />
      <TextField
        label="Outcome"
        name="outcome"
        defaultValue={task?.outcome}
        placeholder="What is true when it is done"
      />
      <div className="field-row">
        <Field label="Project" name="project" defaultValue={task ? (task.project ?? "") : project} placeholder="None" />
        <Field
          label="Due after (hours)"
          name="dueInHours"
          type="number"
          min={0}
          step="any"
          defaultValue={task?.dueInSeconds && task.dueInSeconds / 3_600}
        />
      </div>
    </FormDialog>
  );
}
