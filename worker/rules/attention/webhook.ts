import { type AttentionItem, UNATTENDED_MS, VERIFIER_GRACE_MS } from "../../protocol/attention.ts";
import type { Policy } from "../../protocol/policy.ts";
import { quote } from "../../protocol/quote.ts";
import type { Draft } from "../draft.ts";
import { clip, earliest, fingerprint, iso } from "../values.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** The wait after each failed attempt but the last. The first outlasts an attempt, so that no two overlap. */
export const RETRY_MS = [20_000, MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 5 * HOUR_MS, 10 * HOUR_MS];
/** Each wait is longer by up to this share, so that posts which failed together do not come back together. */
const JITTER = 0.2;
export const ATTEMPTS = RETRY_MS.length + 1;

/** Lets a burst of changes share one look at the attention list. */
const GATHER_MS = 1_000;
/** How long after a change an item can still appear: a verification's grace, and a little more. */
export const AFTERMATH_MS = VERIFIER_GRACE_MS + 1_000;
/** An agent that goes away makes no event, and may leave ready work that no other fits. */
const RECHECK_FIT_MS = 15 * MINUTE_MS;

export interface WebhookState {
  lookedAt: number | null;
  /** The time of the last event. */
  changedAt: number;
  /** When the next task becomes late, since the last look. */
  lateAt: number | null;
  hasReady: 0 | 1;
  /** When the next post is due. */
  postAt: number | null;
  /** The fingerprint of the URL that answered 410, to which nothing more is posted. */
  gone: string | null;
}

export type DoneItem = Omit<AttentionItem, "kind"> & { kind: "done" };

export interface Post {
  key: string;
  foundAt: number;
  /** With the one being made. */
  attempts: number;
  nextAt: number;
  item: AttentionItem | DoneItem;
}

export type NewPost = Omit<Post, "nextAt"> & { nextAt: number | null };

export function doneItem(task: { taskId: number; title: string; summary: string | null; at: number }): DoneItem {
  const { taskId, title, summary, at } = task;
  return {
    key: `done:${taskId}`,
    kind: "done",
    taskId,
    title,
    detail: clip(summary ?? "It is done.", 1_000),
    since: iso(at),
  };
}

/** An item of a kind that is not wanted is kept as seen, with no attempt. */
export function newPost(item: Post["item"], { webhookKinds }: Policy, now: number): NewPost {
  // Two sweeps may each find a finished task, and must give it one id.
  const foundAt = item.kind === "done" ? Date.parse(item.since) : now;
  return { key: item.key, foundAt, attempts: 0, nextAt: webhookKinds.includes(item.kind) ? now : null, item };
}

/** How one attempt ended. `status` is null when there was no answer. */
export interface Outcome {
  delivered: boolean;
  status: number | null;
  detail: string;
  retryAfterMs?: number;
}

/** When to look at the attention list after this commit: at once if it has probably added to it. */
export function lookAfter({ tasks, events, now, policy }: Draft): number {
  const stopped = [...tasks.values()].some(
    ({ before, after }) =>
      before?.status !== after.status && ["proposed", "escalated", "cancelled", "rejected"].includes(after.status),
  );
  const telling = ["agent.updated", "task.amended", "policy.updated", "schedule.skipped"];
  if (policy.webhookKinds.includes("done")) telling.push("task.done");
  const soon = stopped || events.some(({ type }) => telling.includes(type));
  const dues = [...tasks.values()].flatMap(({ before, after }) => (before ? [] : (after.dueAt ?? [])));
  return Math.max(now + GATHER_MS, Math.min(soon ? now : now + AFTERMATH_MS, ...dues));
}

function followsChange({ lookedAt, changedAt }: WebhookState): boolean {
  return lookedAt === null || lookedAt < changedAt + AFTERMATH_MS;
}

/** When time alone may add an item. */
function timedLookAt({ lookedAt, changedAt, lateAt, hasReady }: WebhookState, anyoneAsks: boolean): number | null {
  const unattendedAt = hasReady && (lookedAt ?? 0) < changedAt + UNATTENDED_MS ? changedAt + UNATTENDED_MS : null;
  return earliest(lateAt, unattendedAt, hasReady && anyoneAsks ? (lookedAt ?? 0) + RECHECK_FIT_MS : null);
}

/** On a board where nothing happens, the list is not read at all. */
export function mayHaveChanged(state: WebhookState, anyoneAsks: boolean, now: number): boolean {
  return followsChange(state) || (timedLookAt(state, anyoneAsks) ?? Infinity) <= now;
}

export function nextLookAt(state: WebhookState, anyoneAsks: boolean): number | null {
  const afterChange = followsChange(state) ? Math.min(state.lookedAt ?? 0, state.changedAt) + AFTERMATH_MS : null;
  return earliest(afterChange, timedLookAt(state, anyoneAsks));
}

/** When to try a post again, or null for never. `chance` is from 0 to 1. */
export function retryAt(
  post: Post,
  { delivered, status, retryAfterMs = 0 }: Outcome,
  now: number,
  chance: number,
): number | null {
  if (delivered || status === 410 || post.attempts >= ATTEMPTS) return null;
  return Math.max(
    post.nextAt + Math.round((post.nextAt - now) * JITTER * chance),
    now + Math.min(retryAfterMs, HOUR_MS),
  );
}

/** A body that Slack shows as plain text: no mention, no disguised link, no formatting and no preview. */
export function payload(type: string, at: number, line: string, data: object, link?: string): string {
  return JSON.stringify({
    type,
    timestamp: iso(at),
    data,
    link,
    text: quote(line, "chat") + (link ? `\n${link}` : ""),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  });
}

function describeChoice(question: AttentionItem["question"]): string {
  const options = question?.options?.map((option) => clip(option, 200)).join(" | ");
  const recommendation = question?.recommendation && clip(question.recommendation, 500);
  return `${options ? ` Options: ${options}.` : ""}${recommendation ? ` Recommended: ${recommendation}` : ""}`;
}

/** The console's page for an item. Several tasks are decided together on the attention list. */
function linkTo({ taskId, taskIds }: Post["item"], origin: string): string {
  return taskId === undefined || taskIds ? `${origin}/` : `${origin}/tasks/${taskId}`;
}

/** Its id is the same on every attempt, so that a receiver can drop repeats. */
export function postContent({ key, foundAt, item }: Post, origin: string | null): { id: string; body: string } {
  const about = item.taskId === undefined ? item.kind : `${item.kind}, task ${item.taskId}`;
  const [type, head] =
    item.kind === "done"
      ? ["task.done", `Muster finished task ${item.taskId}`]
      : ["attention.added", `Muster needs attention (${about})`];
  const line = `${head}: ${clip(item.title, 200)} — ${clip(item.detail, 1_000)}${describeChoice(item.question)}`;
  const link = origin === null ? undefined : linkTo(item, origin);
  return { id: `msg_${fingerprint([key, foundAt])}`, body: payload(type, foundAt, line, item, link) };
}
