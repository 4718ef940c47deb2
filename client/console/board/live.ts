import { useEffect, useState } from "react";
import { type BoardEvent, isRefusal, LIMITS } from "../../sdk/index.ts";
import { backoffMs, sleep } from "../../sdk/time.ts";
import { toast } from "../ui/toasts.tsx";
import { cache, noticeSignOut, refresh, VIEWER_KEY } from "./cache.ts";
import { board } from "./client.ts";
import { useProject } from "./project.ts";
import { useViewer } from "./viewer.ts";

export type Liveness = { state: "connecting" | "live" | "offline" } | { state: "behind"; events: number };

const PAGE = 500;
/** Further behind than this, it skips to the head: every view is read again anyway. */
const REPLAYED = 5_000;
/** A busy board refreshes the screen no more often than this. */
const REFRESH_MS = 1_000;

const DECISIONS: Partial<Record<BoardEvent["type"], string>> = {
  "task.approved": "approved",
  "task.rejected": "rejected",
  "task.cancelled": "cancelled",
  "task.merged": "merged",
  "task.resolved": "decided",
  "task.revert_requested": "asked to revert",
  "task.sent_back": "sent back",
  "effect.settled": "settled an effect of",
};

const listeners = new Set<(event: BoardEvent) => void>();

/** Says who decided the task on the screen, so that its leaving is never taken for one's own doing. */
export function useOthersDecisions(taskId: number | undefined): void {
  const { name } = useViewer();
  useEffect(() => {
    const listener = (event: BoardEvent): void => {
      const did = DECISIONS[event.type];
      if (!did || taskId === undefined || event.taskId !== taskId || event.actor === name) return;
      const how = event.type === "task.resolved" ? `: ${event.data.changes?.guidance ?? event.data.action}` : ".";
      toast(`${event.actor} ${did} #${taskId}${how}`, "bad");
    };
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, [taskId, name]);
}

async function readHead(project: string | undefined, signal: AbortSignal): Promise<number> {
  return (await board.listEvents({ project, limit: 1 }, { signal })).head;
}

/** A hidden tab asks for nothing, which spares the board's quota and the browser's few connections. */
function untilVisible(signal: AbortSignal): Promise<unknown> | undefined {
  if (!document.hidden) return undefined;
  return new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true, signal }));
}

/** Follows the log from a cursor that outlives a dropped connection, and refreshes the screen on news. */
async function follow(
  project: string | undefined,
  report: (liveness: Liveness) => void,
  signal: AbortSignal,
): Promise<void> {
  let after: number | undefined;
  let failures = 0;
  let caughtUp = false;
  while (!signal.aborted) {
    await untilVisible(signal);
    try {
      after ??= await readHead(project, signal);
      const waitSeconds: number = caughtUp ? LIMITS.waitSeconds : 0;
      const { events, next, head } = await board.listEvents({ project, after, limit: PAGE, waitSeconds }, { signal });
      const stale = events.length > 0 || !caughtUp;
      after = head - next > REPLAYED ? head : next;
      caughtUp = after >= head;
      failures = 0;
      for (const event of events) for (const listener of listeners) listener(event);
      if (events.some(({ type }) => type === "agent.updated")) void cache.invalidateQueries({ queryKey: VIEWER_KEY });
      if (stale && caughtUp) await refresh();
      report(caughtUp ? { state: "live" } : { state: "behind", events: head - after });
      if (events.length > 0 && caughtUp) await sleep(REFRESH_MS, signal);
    } catch (error) {
      if (signal.aborted) return;
      noticeSignOut(error);
      // The board was restored, and its log is shorter than it was.
      if (isRefusal(error, "cursor_invalid")) after = undefined;
      caughtUp = false;
      report({ state: "offline" });
      await sleep(backoffMs(failures++, 500, 10_000), signal);
    }
  }
}

export function useLiveUpdates(): Liveness {
  const [liveness, setLiveness] = useState<Liveness>({ state: "connecting" });
  const [{ seesWholeBoard }, chosen] = [useViewer(), useProject()];
  // A change to the policy or to an agent is in no project, so the whole log is followed where that is allowed.
  const project = seesWholeBoard ? undefined : chosen;
  useEffect(() => {
    const controller = new AbortController();
    void follow(project, setLiveness, controller.signal);
    return () => controller.abort();
  }, [project]);
  return liveness;
}
