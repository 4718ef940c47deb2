import * as z from "zod";
import { id, time } from "./common.ts";
import { taskInput } from "./tasks.ts";

/** A task's fields, less those that name one moment or another task. */
export const taskTemplate = taskInput
  .omit({ parent: true, dependsOn: true, notBefore: true, dueAt: true, lesson: true })
  .extend({
    dueInSeconds: z
      .int()
      .min(1)
      .max(366 * 86_400)
      .optional()
      .describe("Sets `dueAt` this long after it is filed."),
  });
export type TaskTemplate = z.infer<typeof taskTemplate>;

export const schedule = z.object({
  name: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  task: taskTemplate,
  paused: z.boolean(),
  nextAt: time.nullable().describe("Its next occurrence; null while it is paused."),
  lastTaskId: id.nullable().describe("The task that it filed last."),
  lastFiledAt: time.nullable().describe("When it filed that task."),
  skippedSince: time.nullable().describe("The first occurrence since then that filed nothing."),
  fault: z.string().nullable().describe("Why the board refused its task at the last occurrence."),
});
export type Schedule = z.infer<typeof schedule>;
