import { tickItem } from "../importers/tick.ts";
import type { LandingHooks } from "../runner/verify/hooks.ts";

/** Ticks a task's box in the commit that lands it. `lists` maps a source system to its checklist, from the repository's root. */
export function tickingBoxes(lists: ReadonlyMap<string, string>): LandingHooks {
  return {
    async edit({ slot, brief, update }) {
      const { source } = (await slot.board.getTask({ id: brief.taskId })).task;
      const path = source && lists.get(source.system);
      if (path) await update(path, (text) => tickItem(text, source));
    },
  };
}
