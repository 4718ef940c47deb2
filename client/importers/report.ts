import { type Line, styled } from "../common/terminal/print.ts";
import { safeLine } from "../common/terminal/safe.ts";
import { table } from "../common/terminal/table.ts";
import { NOTE_KINDS, type Note } from "./backlog.ts";
import { type Counts, countsOf } from "./counts.ts";
import type { Plan } from "./plan.ts";
import type { Step } from "./sync/apply.ts";

const NOTES_SHOWN = 5;
const RECORDS_SHOWN = 20;

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function describePlan(plan: Plan): string {
  return describeCounts(countsOf(plan));
}

export function describeCounts({ records, byStatus, dependencies, parents, skipped }: Counts): string {
  const statuses = Object.entries(byStatus).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  const edges = `${counted(dependencies, "dependency", "dependencies")}, ${parents} with a parent`;
  return `${counted(records, "record")} (${statuses.join(", ") || "none"}), ${edges}, ${skipped} skipped`;
}

export function noteLines(notes: Note[], all: boolean): Line[] {
  return Object.entries(NOTE_KINDS).flatMap(([kind, heading]) => {
    const found = notes.filter((note) => note.kind === kind);
    const shown = all ? found : found.slice(0, NOTES_SHOWN);
    if (found.length === 0) return [];
    const lines = shown.map(({ at, detail }) => `  ${safeLine(`${at}: ${detail}`).slice(0, 300)}`);
    if (shown.length < found.length) lines.push(`  and ${found.length - shown.length} more, which --verbose lists`);
    return [styled("yellow", `${heading} (${found.length})`), ...lines];
  });
}

export function previewLines({ records }: Plan, all: boolean): Line[] {
  const shown = all ? records : records.slice(0, RECORDS_SHOWN);
  const rows = shown.map(({ id, status, priority = 2, parent, dependsOn, title }) => {
    const named = dependsOn.length > 2 ? `${dependsOn[0]} and ${dependsOn.length - 1} more` : dependsOn.join(" ");
    return [id, status, priority, parent, named || undefined, title];
  });
  const rest =
    shown.length < records.length ? [`and ${records.length - shown.length} more, which --verbose lists`] : [];
  return [...table(["SOURCE ID", "STATUS", "PRIORITY", "PARENT", "DEPENDS ON", "TITLE"], rows), ...rest];
}

const STEP_WORDS = { amend: "amended", finish: "done", cancel: "cancelled", approve: "queued", park: "proposed" };

export function stepLines(steps: Step[], all: boolean): Line[] {
  const shown = all ? steps : steps.slice(0, RECORDS_SHOWN);
  const lines = shown.map(
    ({ action, taskId, title }) => `  ${taskId} ${STEP_WORDS[action]}: ${safeLine(title).slice(0, 120)}`,
  );
  return shown.length < steps.length
    ? [...lines, `  and ${steps.length - shown.length} more, which --verbose lists`]
    : lines;
}

/** As in "1 added, 3 amended, 2 done". */
export function describeSync({ created, steps }: { created: number; steps: Step[] }): string {
  const counts = [...Map.groupBy(steps, ({ action }) => action)].map(
    ([action, { length }]) => `${length} ${STEP_WORDS[action]}`,
  );
  return [...(created > 0 ? [`${created} added`] : []), ...counts].join(", ") || "no change";
}
