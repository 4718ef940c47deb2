import { matchCommand } from "../guards/commands.ts";
import { BOARD_TOOL_PREFIX, shellCommand } from "../guards/tools.ts";
import { heartbeatIfDue } from "../heartbeat.ts";
import type { Hook } from "../hook.ts";
import { deliverMail } from "../mail.ts";
import { type Payload, paragraphs } from "../payload.ts";

function spokeToBoard(payload: Payload): boolean {
  return payload.tool.startsWith(BOARD_TOOL_PREFIX) || !!matchCommand(["muster"], shellCommand(payload) ?? "");
}

/** Keeps the lease alive, and passes on mail and news of the task. Most calls send no request. */
export function postToolUse(hook: Hook): Promise<string | undefined> {
  const { memory, payload } = hook;
  return hook.unlessDown(async () => {
    // The agent may just have claimed, let go, re-read or read its mail, which makes older news stale.
    if (spokeToBoard(payload)) memory.set("news", { unread: (await hook.resume()).unread });
    await heartbeatIfDue(hook);
    const news = memory.get("news");
    // What a subagent is told never reaches the agent.
    if (!news || payload.fromSubagent) return undefined;
    const mail = await deliverMail(hook, news.unread);
    memory.set("news", undefined);
    return paragraphs(news.notice, mail);
  });
}
