import * as z from "zod";
import { name, nextPage, paging, words } from "../common.ts";
import { OPERATORS, type Operation, OVERSEERS, READERS } from "../operation.ts";
import { schedule, taskTemplate } from "../schedules.ts";
import { task } from "../tasks.ts";

const named = z.strictObject({ name: name.describe("The schedule's name.") });
const withSchedule = z.object({ schedule });

export const scheduleOperations = {
  setSchedule: {
    method: "PUT",
    path: "/v1/schedules/{name}",
    summary: "Make a schedule, which needs `cron` and `task`, or change the named fields of one.",
    roles: OPERATORS,
    input: named.extend({
      cron: words(200).optional().describe("Minute, hour, day, month and weekday, such as `0 9 * * MON-FRI`."),
      timeZone: words(100).optional().describe("An IANA name, such as Europe/Berlin; UTC by default."),
      task: taskTemplate.optional().describe("The task to file at each occurrence. It replaces the old one whole."),
      paused: z.boolean().optional().describe("File nothing. Occurrences in a pause are not made up for."),
    }),
    output: withSchedule,
  },
  listSchedules: {
    method: "GET",
    path: "/v1/schedules",
    summary: "List schedules by name.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject(paging),
    output: z.object({ schedules: z.array(schedule), nextPage }),
  },
  getSchedule: {
    method: "GET",
    path: "/v1/schedules/{name}",
    summary: "Show a schedule.",
    roles: READERS,
    mcp: false,
    input: named,
    output: withSchedule,
  },
  runSchedule: {
    method: "POST",
    path: "/v1/schedules/{name}/run",
    summary: "File a schedule's task now, unless its last is still open. Its next occurrence stays.",
    roles: OPERATORS,
    input: named,
    output: withSchedule.extend({ task }),
  },
  removeSchedule: {
    method: "POST",
    path: "/v1/schedules/{name}/remove",
    summary: "Remove a schedule. The tasks that it filed stay.",
    roles: OPERATORS,
    input: named,
    output: withSchedule,
  },
} satisfies Record<string, Operation>;
