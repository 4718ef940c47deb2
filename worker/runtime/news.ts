import { lookAfter } from "../rules/attention/webhook.ts";
import type { Draft } from "../rules/draft.ts";
import { noticesOf } from "../rules/mail/notices.ts";
import { earliest } from "../rules/values.ts";
import { pendingForVerifier } from "../rules/work/verification.ts";
import type { News } from "./bell.ts";
import type { Env } from "./environment.ts";

/** Events after which a gate may have opened. */
const OPENS_GATES = /^(task\.(?!checked|updated)|allocation\.ended|effect\.settled|policy\.|project\.|agent\.updated)/;

type CommitNews = Omit<News, "head">;

function shownBy(draft: Draft): CommitNews {
  if (!draft.events.some(({ type }) => OPENS_GATES.test(type))) return { queues: [], agents: [] };
  const tasks = [...draft.tasks.values()].map(({ after }) => after);
  const boardWide = draft.events.some(({ taskId }) => taskId === null);
  const verifiable = boardWide || tasks.some((task) => pendingForVerifier(task).length > 0);
  const times = tasks.flatMap(({ judgeAt, probeAt }) => probeAt ?? judgeAt ?? []);
  return {
    queues: verifiable ? ["work", "verification"] : ["work"],
    agents: [
      ...tasks.flatMap(({ status, assignee }) => (status === "queued" && assignee ? assignee : [])),
      ...noticesOf(draft).map(({ address }) => address),
    ],
    dueAt: times.length > 0 ? Math.min(...times) : undefined,
  };
}

/** What the doorbell should hear of a commit: what its draft shows, and what its operation has `told`. */
export function newsOf(draft: Draft, told: Partial<CommitNews>, env: Env): CommitNews {
  const shown = shownBy(draft);
  return {
    queues: told.queues ?? shown.queues,
    agents: [...shown.agents, ...(told.agents ?? [])],
    dueAt: earliest(shown.dueAt, told.dueAt, env.MUSTER_WEBHOOK_URL ? lookAfter(draft) : null) ?? undefined,
  };
}
