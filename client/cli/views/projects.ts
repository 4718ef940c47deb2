import { describeCheck } from "../../../worker/protocol/check-text.ts";
import type { Project } from "../../../worker/protocol/projects.ts";
import type { Input, Output } from "../../../worker/protocol/table.ts";
import { details } from "../../common/terminal/details.ts";
import { amounts, badge, relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

export function describeDailyBudget(budget: Project["dailyBudget"]): string {
  if (!budget) return "none";
  const { timeZone = "UTC", ...cap } = budget;
  return `${amounts(cap)} (${timeZone})`;
}

export function showProject({ project }: { project: Project }): Line[] {
  return details([
    ["name", project.name],
    ["paused", String(project.paused)],
    ["defaultChecks", project.defaultChecks?.map(describeCheck).join("\n") ?? "the policy's"],
    ["defaultBudget", amounts(project.defaultBudget) || "the policy's"],
    ["dailyBudget", describeDailyBudget(project.dailyBudget)],
    ["protect", project.protect.join("\n") || "none"],
    ["constraints", project.constraints.join("\n") || "none"],
  ]);
}

export function showProjects({ projects }: Output<"listProjects">): Line[] {
  if (projects.length === 0) return ["No projects. `muster up` or `muster project set NAME` makes one."];
  return table(
    ["NAME", "STATUS", "RULES", "DAILY BUDGET"],
    projects.map(({ name, paused, constraints, dailyBudget }) => [
      name,
      badge(paused ? "paused" : "active"),
      constraints.length,
      describeDailyBudget(dailyBudget),
    ]),
  );
}

export function showSpend({ rows, total, today }: Output<"getSpend">, { by = "day" }: Input<"getSpend">): Line[] {
  const cells = ({ usd, tokens }: typeof total): string[] => [`$${usd.toFixed(2)}`, tokens.toLocaleString("en-US")];
  const named = rows.map((row) => [...cells(row), [row.key ?? `(no ${by})`, row.title].filter(Boolean).join(" ")]);
  return [
    ...table(["USD", "TOKENS", by.toUpperCase()], [...named, [...cells(total), "total"]]),
    ...today.map(
      ({ project, usd, tokens, cap, until }) =>
        `Today ${project ?? "the board"} has spent ${amounts({ usd, tokens })}, of ${amounts(cap)}. The day ends ${relative(until)}.`,
    ),
  ];
}
