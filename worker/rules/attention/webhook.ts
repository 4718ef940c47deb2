import { type AttentionItem, VERIFIER_GRACE_MS } from "../../protocol/attention.ts";
import { quote } from "../../protocol/quote.ts";
import type { Draft } from "../draft.ts";
import { clip, fingerprint, iso } from "../values.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** The wait after each failed attempt but the last. */
export const RETRY_MS = [10_000, MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 5 * HOUR_MS, 10 * HOUR_MS];
export const ATTEMPTS = RETRY_MS.length + 1;

/** Lets a burst of changes share one look at the attention list. */
const GATHER_MS = 1_000;
/** How long after a change an item can still appear: a verification's grace, and a little more. */
const AFTERMATH_MS = VERIFIER_GRACE_MS + 1_000;

export interface WebhookState {
  lookedAt: number | null;
  /** The time of the last event. */
  changedAt: number;
  /** When the next post is due. */
  postAt: number | null;
}

export interface Post {
  key: string;
  foundAt: number;
  /** With the one being made. */
  attempts: number;
  nextAt: number;
  item: AttentionItem;
}

/** How one attempt ended. `status` is null when there was no answer. */
export interface Outcome {
  delivered: boolean;
  status: number | null;
  detail: string;
  retryAfterMs?: number;
}

/** When to look at the attention list after this commit: at once if it has probably added to it. */
export function lookAfter({ tasks, events, now }: Draft): number {
  const stopped = [...tasks.values()].some(
    ({ before, after }) =>
      before?.status !== after.status && ["proposed", "escalated", "cancelled", "rejected"].includes(after.status),
  );
  const stranding = events.some(({ type }) => type === "agent.updated" || type === "task.amended");
  return now + (stopped || stranding ? GATHER_MS : AFTERMATH_MS);
}

/** On a board where nothing happens, the list is not read at all. */
export function mayHaveChanged({ lookedAt, changedAt }: WebhookState): boolean {
  return lookedAt === null || lookedAt < changedAt + AFTERMATH_MS;
}

export function nextLookAt(state: WebhookState): number | null {
  return mayHaveChanged(state) ? Math.min(state.lookedAt ?? 0, state.changedAt) + AFTERMATH_MS : null;
}

/** When to try a post again, or null for never. */
export function retryAt(post: Post, { delivered, status, retryAfterMs = 0 }: Outcome, now: number): number | null {
  if (delivered || status === 410 || post.attempts >= ATTEMPTS) return null;
  return Math.max(post.nextAt, now + Math.min(retryAfterMs, HOUR_MS));
}

/** A body that Slack shows as plain text: no mention, no disguised link, no formatting and no preview. */
export function payload(type: string, at: number, line: string, data: object): string {
  return JSON.stringify({
    type,
    timestamp: iso(at),
    data,
    text: quote(line, "chat"),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  });
}

/** The same on every attempt, so that a receiver can drop repeats. */
export function postContent({ key, foundAt, item }: Post): { id: string; body: string } {
  const about = item.taskId === undefined ? item.kind : `${item.kind}, task ${item.taskId}`;
  const line = `Muster needs attention (${about}): ${clip(item.title, 200)} — ${clip(item.detail, 1_000)}`;
  return { id: `msg_${fingerprint([key, foundAt])}`, body: payload("attention.added", foundAt, line, item) };
}
