import { isRefusal } from "../sdk/errors.ts";
import type { Hook } from "./hook.ts";
import type { HeldTask } from "./memory.ts";
import { paragraphs } from "./payload.ts";

const LONGEST_GAP_MS = 30_000;

interface HeartbeatResult {
  unread: number;
  gapMs: number;
  notice?: string;
  ended?: boolean;
}

async function beat(hook: Hook, { allocation: { id, taskId } }: HeldTask): Promise<HeartbeatResult> {
  try {
    const { allocation, unread, rereadRequired } = await hook.board.heartbeat({ id });
    return {
      unread,
      // A third of the lease, so that two heartbeats can be missed.
      gapMs: (Date.parse(allocation.expiresAt) - Date.now()) / 3,
      notice: rereadRequired
        ? `Task ${taskId} must be re-read before you go on: call reread with id ${id}.`
        : undefined,
    };
  } catch (error) {
    if (!isRefusal(error, "allocation_ended")) throw error;
    return { unread: 0, gapMs: 0, ended: true, notice: `${error.message} Stop working on task ${taskId}.` };
  }
}

/** Renews the agent's leases if that is due, and leaves what it learns as news for the agent. */
export async function heartbeatIfDue(hook: Hook): Promise<void> {
  const { memory } = hook;
  if (Date.now() < (memory.get("pulseDueAt") ?? 0)) return;
  if (!hook.held) await hook.resume();
  const beats = await Promise.all((memory.get("standing")?.holdings ?? []).map((held) => beat(hook, held)));
  if (beats.some(({ ended }) => ended)) await hook.resume();
  memory.set("pulseDueAt", Date.now() + Math.min(LONGEST_GAP_MS, ...beats.map(({ gapMs }) => gapMs)));
  memory.set("news", {
    notice: paragraphs(...beats.map(({ notice }) => notice)) ?? memory.get("news")?.notice,
    unread: Math.max(hook.resumed?.unread ?? 0, ...beats.map(({ unread }) => unread)),
  });
}
