import { excerpt } from "../common/excerpt.ts";
import { LIMITS, type Task } from "../sdk/index.ts";
import type { Bridge } from "./bridge.ts";
import type { ProjectView } from "./project-view.ts";

const SYSTEM = "github-notice";

export function wasTold({ tasks }: ProjectView, key: string): boolean {
  return [...tasks.values()].some(({ source }) => source?.system === SYSTEM && source.id === key);
}

/**
 * Tells the operator, once for each key, by proposing the work afresh. That reaches `muster review`, the console and the
 * webhook. Rejecting it dismisses it.
 */
export async function tellOperator(
  { board, project, say }: Bridge,
  view: ProjectView,
  { key, what, tasks }: { key: string; what: string; tasks: Task[] },
): Promise<void> {
  if (wasTold(view, key)) return;
  const originals = [...new Set(tasks.map((task) => view.originalOf(task)))];
  const wanted = originals.map(({ id, contract }) => `## Task ${id}\n\n${contract.outcome}`);
  const record = {
    source: { system: SYSTEM, id: key },
    status: "proposed" as const,
    needsOperator: true,
    title: `${what}. Do again: ${originals.map(({ title }) => title).join("; ")}`.slice(0, LIMITS.title).toWellFormed(),
    outcome: excerpt([`${what}, so this work is to be done again.`, ...wanted].join("\n\n"), LIMITS.outcome),
    constraints: [...new Set(originals.flatMap(({ contract }) => contract.constraints))].slice(0, LIMITS.constraints),
  };
  const { ids } = await board.importTasks({ project, records: [record] });
  say(`${what}. Approve task ${ids[0]} to have the work done again, or reject it.`);
}
