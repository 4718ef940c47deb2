import type * as z from "zod";
import { taskTemplate } from "../../../../worker/protocol/schedules.ts";
import { type Flag, flagsFor, type Wording } from "../../input/flags.ts";
import { type Fields, isFields } from "../../input/values.ts";
import { showSchedule, showSchedules } from "../../views/schedules.ts";
import type { Specs } from "../spec.ts";
import { taskFields } from "./tasks.ts";

const wording: Record<string, Wording> = { ...taskFields, dueInSeconds: { name: "due-in" } };

/** The flags of `propose`, writing into the template. */
const templateFlags = Object.entries<z.ZodType>(taskTemplate.shape)
  .flatMap(([field, schema]) => flagsFor(field, schema, wording[field]))
  .map(
    (flag): Flag => ({
      ...flag,
      apply: (input, text) => {
        if (!isFields(input.task)) input.task = {};
        return flag.apply(input.task as Fields, text);
      },
    }),
  );

export const scheduleSpecs: Specs = {
  setSchedule: {
    words: "schedule set",
    summary: "Make a schedule, or change one. The task's flags replace its template whole.",
    examples: [
      'muster schedule set digest --cron "0 9 * * MON-FRI" --time-zone Europe/Berlin --title "Write the digest" --due-in 2h',
      "muster schedule set digest --file digest.yaml",
    ],
    fields: { task: false },
    flags: templateFlags,
    variants: [
      {
        words: "schedule pause",
        summary: "File nothing until it is unpaused.",
        examples: ["muster schedule pause digest"],
        fixed: { paused: true },
      },
      {
        words: "schedule unpause",
        summary: "File again, from the next occurrence on.",
        examples: ["muster schedule unpause digest"],
        fixed: { paused: false },
      },
    ],
    show: showSchedule,
  },
  listSchedules: { words: "schedule list", examples: ["muster schedule list"], show: showSchedules },
  getSchedule: { words: "schedule show", examples: ["muster schedule show digest"], show: showSchedule },
  runSchedule: {
    words: "schedule run",
    examples: ["muster schedule run digest"],
    show: ({ task }) => [`Filed task ${task.id}.`],
  },
  removeSchedule: {
    words: "schedule remove",
    examples: ["muster schedule remove digest"],
    show: ({ schedule }) => [`Removed ${schedule.name}.`],
  },
};
