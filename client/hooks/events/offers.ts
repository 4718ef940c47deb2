import type { AttentionItem } from "../../../worker/protocol/attention.ts";
import { quote } from "../../../worker/protocol/quote.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import type { Hook } from "../hook.ts";
import { deliverMail } from "../mail.ts";
import { paragraphs } from "../payload.ts";

const DECISIONS_SHOWN = 15;
const SHOWN_CHARS = 250;

/** Whether the allocation last held ended in a way after which the agent should be left to stop. */
export async function endedForGood({ board, memory }: Hook): Promise<boolean> {
  const id = memory.get("lastHeld");
  if (id === undefined) return false;
  memory.set("lastHeld", undefined);
  const { taskId, kind, endReason } = (await board.getAllocation({ id })).allocation;
  if (endReason === "cancelled" || endReason === "escalated" || endReason === "revoked") return true;
  if (endReason !== "released") return false;
  // A claim would hand back the very task that the agent has just given up.
  return kind === "verification" || (await board.getTask({ id: taskId })).task.waitingOn.length === 0;
}

async function offerTask(hook: Hook): Promise<string | undefined> {
  const claimed = await hook.board.claim();
  if (!claimed.allocation) return undefined;
  const { allocation, brief } = claimed;
  hook.memory.set("standing", { role: allocation.kind === "work" ? "worker" : "verifier", holdings: [claimed] });
  hook.resumed = undefined;
  await hook.adopt(claimed, true);
  return paragraphs("The board has given you your next task. Start on it now.", brief.text);
}

/** Each is offered once, since some can be decided only by an operator. */
function offerDecisions({ memory }: Hook, waiting: AttentionItem[]): string | undefined {
  const offered = waiting.filter(({ key }) => memory.get("offered")?.includes(key));
  const fresh = waiting.filter((item) => !offered.includes(item)).slice(0, DECISIONS_SHOWN);
  memory.set(
    "offered",
    [...offered, ...fresh].map(({ key }) => key),
  );
  const shown = (text: string): string => quote(text.slice(0, SHOWN_CHARS).toWellFormed(), "inline");
  const lines = fresh.map(
    ({ kind, taskId, etag, title, detail }) =>
      `- ${kind}${taskId ? `, task ${taskId}` : ""}${etag ? `, etag ${etag}` : ""} (${shown(title)}): ${shown(detail)}`,
  );
  return lines.length > 0 ? `These wait on a decision:\n${lines.join("\n")}` : undefined;
}

/** What an agent that holds nothing should do before it stops: read its mail, or else take what is next for its role. */
export async function offerNext(hook: Hook, { agent, unread, plan }: Output<"resume">): Promise<string | undefined> {
  const mail = await deliverMail(hook, unread);
  if (mail || agent.status === "paused") return mail;
  if (agent.role === "worker" || agent.role === "verifier") return offerTask(hook);
  return agent.role === "coordinator" ? offerDecisions(hook, plan?.decisions ?? []) : undefined;
}
