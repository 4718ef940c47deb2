import { nextPart } from "../answer.ts";
import { matchCommand } from "../guards/commands.ts";
import { BOARD_TOOL_PREFIX, editedPaths, shellCommand } from "../guards/tools.ts";
import { heartbeatIfDue } from "../heartbeat.ts";
import type { Hook } from "../hook.ts";
import { watchForLoops } from "../loops.ts";
import { deliverMail } from "../mail.ts";
import { followMove } from "../moves.ts";
import { type Payload, paragraphs } from "../payload.ts";

function spokeToBoard(payload: Payload): boolean {
  return payload.tool.startsWith(BOARD_TOOL_PREFIX) || !!matchCommand(["muster"], shellCommand(payload) ?? "");
}

/** Keeps the lease alive, and passes on mail and news of the task. Most calls send no request. */
function passOnNews(hook: Hook): Promise<string | undefined> {
  const { memory, payload } = hook;
  return hook.unlessDown(async () => {
    // The agent may just have claimed, let go, re-read or read its mail, which makes older news stale.
    if (spokeToBoard(payload)) memory.set("news", { unread: (await hook.resume()).unread });
    await heartbeatIfDue(hook);
    const news = memory.get("news");
    // What a subagent is told never reaches the agent.
    if (!news || payload.subagent) return undefined;
    const mail = await deliverMail(hook, news.unread);
    memory.set("news", undefined);
    return paragraphs(news.notice, mail);
  });
}

/** Says one thing at a time, since each may fill the answer. What waits comes with the next call. */
export async function postToolUse(hook: Hook): Promise<string | undefined> {
  if (!hook.payload.subagent) hook.memory.set("askedIfWaiting", undefined);
  // A command that led into another worktree may also have changed it.
  await followMove(hook, shellCommand(hook.payload) === undefined && !editedPaths(hook.payload));
  return (await watchForLoops(hook, hook.payload.result)) ?? nextPart(hook) ?? passOnNews(hook);
}
