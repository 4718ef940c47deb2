import type { Night, NightTask } from "../../../worker/protocol/review.ts";
import { isHold } from "../../../worker/protocol/tasks.ts";
import { cost, words } from "../ui/format.ts";
import { createStore } from "../ui/store.ts";
import type { ListedAllocation } from "../work/live-run.tsx";

/** One task on the review screen. */
export interface Entry {
  group: "Held for you" | "Landed" | "Stuck or asking" | "Running now";
  id: number;
  title: string;
  at: string;
  note: string;
  followUp?: NightTask["followUp"];
}

export function followUpText({ id, kind, status }: NonNullable<Entry["followUp"]>): string {
  if (status === "done") return `${kind === "revert" ? "Reverted" : "Reworked"} by #${id}`;
  return `${kind === "revert" ? "To be reverted" : "Sent back"} as #${id}`;
}

/** Work that changed its own checks comes first. */
export function entriesOf({ waiting, landed }: Night, running: ListedAllocation[]): Entry[] {
  const escalated = waiting.flatMap(({ kind, task, reason = kind, since }): Entry[] => {
    if (!task || (kind !== "escalation" && kind !== "question")) return [];
    const group = isHold(reason) ? "Held for you" : "Stuck or asking";
    return [{ group, id: task.id, title: task.title, at: since, note: `${words(reason)} · ${cost(task.spent)}` }];
  });
  const entries = [
    ...escalated.filter(({ group }) => group === "Held for you"),
    ...landed.map(({ id, title, finishedAt, spent, result, followUp }): Entry => {
      const note = followUp ? followUpText(followUp) : result?.how === "checks" ? "Verified" : "Not verified";
      return { group: "Landed", id, title, at: finishedAt as string, note: `${note} · ${cost(spent)}`, followUp };
    }),
    ...running.map(({ taskId, task, agent, startedAt }): Entry => {
      return {
        group: "Running now",
        id: taskId,
        title: task.title,
        at: startedAt,
        note: `${agent} · ${cost(task.spent)}`,
      };
    }),
    ...escalated.filter(({ group }) => group !== "Held for you"),
  ];
  // The two reads are made at different moments, so a task may be in both.
  return entries.filter((entry) => entries.find(({ id }) => id === entry.id) === entry);
}

const KEPT_KEY = "muster.kept";
const REMEMBERED = 1_000;

const kept = createStore<string[]>(JSON.parse(localStorage.getItem(KEPT_KEY) ?? "[]"));

/** Landed work needs no decision, so keeping it only ticks it off in this browser. */
export function keep({ id, at }: Entry): void {
  kept.set([...kept.get(), `${id} ${at}`].slice(-REMEMBERED));
  localStorage.setItem(KEPT_KEY, JSON.stringify(kept.get()));
}

export function useIsKept(): (entry: Entry) => boolean {
  const marks = kept.use();
  return ({ id, at }) => marks.includes(`${id} ${at}`);
}
