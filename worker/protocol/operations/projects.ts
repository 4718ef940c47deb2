import * as z from "zod";
import { nextPage, paging, project, time } from "../common.ts";
import { spend } from "../contract.ts";
import { ACTORS, OPERATORS, type Operation, OVERSEERS, READERS } from "../operation.ts";
import { projectRecord, projectSettings, timeZone } from "../projects.ts";
import { wait } from "../tasks.ts";

const withProject = z.object({ project: projectRecord.describe("The project, with all its settings.") });
const amount = { tokens: z.number().describe("Tokens spent."), usd: z.number().describe("Dollars spent.") };

export const SPEND_GROUPS = ["day", "project", "agent", "task"] as const;
export const SPEND_BOUNDS = { days: 366, rows: 200 };

const spendRow = z.object({
  key: z
    .string()
    .nullable()
    .describe("The date, the name or the task's id; null for spend outside any project or task."),
  title: z.string().optional().describe("A task's title."),
  ...amount,
});
export type SpendRow = z.infer<typeof spendRow>;

const spentToday = z.object({
  project: z.string().nullable().describe("Null for the whole board."),
  ...amount,
  cap: spend.describe("The daily budget."),
  until: time.describe("When the day ends."),
});
export type SpentToday = z.infer<typeof spentToday>;

export const projectOperations = {
  putProject: {
    method: "PUT",
    path: "/v1/projects/{name}",
    summary: "Make a project, or change the named settings. A list given replaces the old one.",
    roles: OPERATORS,
    input: projectSettings.partial().extend({ name: project }),
    output: withProject,
  },
  getProject: {
    method: "GET",
    path: "/v1/projects/{name}",
    summary: "Show a project's settings.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ name: project }),
    output: withProject,
  },
  listProjects: {
    method: "GET",
    path: "/v1/projects",
    summary: "List projects by name.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject(paging),
    output: z.object({ projects: z.array(projectRecord).describe("One page of them."), nextPage }),
  },
  reportSpend: {
    method: "POST",
    path: "/v1/spend",
    summary: "Count spend that belongs to no task, such as a coordinator's, and learn whether more may be spent today.",
    roles: ACTORS,
    mcp: false,
    input: z.strictObject({
      spent: spend.optional().describe("Cost since your last report. Without it, this only asks."),
      project: project.optional().describe("The project that it was spent for."),
    }),
    output: z.object({ waitingOn: z.array(wait).describe("Each daily budget that was spent before this report.") }),
  },
  getSpend: {
    method: "GET",
    path: "/v1/spend",
    summary: "Sum up spend by day, project, agent or task.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({
      by: z.enum(SPEND_GROUPS).optional().describe("What to group by; day by default."),
      project: project.optional().describe("Only this project's."),
      since: time.optional().describe("30 days ago by default. Spend is kept by the quarter of an hour."),
      until: time.optional().describe("Now by default."),
      timeZone: timeZone.optional().describe("Where a day begins; by default as in the daily budget, or else UTC."),
    }),
    output: z.object({
      rows: z.array(spendRow).describe(`Days in order; otherwise the ${SPEND_BOUNDS.rows} dearest, dearest first.`),
      total: z.object(amount).describe("Of the whole period, also what `rows` leaves out."),
      today: z.array(spentToday).describe("Each daily budget, and what is spent of it."),
    }),
  },
} satisfies Record<string, Operation>;
