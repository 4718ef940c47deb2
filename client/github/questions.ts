import { excerpt } from "../common/excerpt.ts";
import { isRefusal, LIMITS, type Task } from "../sdk/index.ts";
import { type Bridge, write } from "./bridge.ts";
import { issueOf } from "./issues.ts";
import type { ProjectView } from "./project-view.ts";
import type { Comment } from "./replies.ts";
import { mark, markOf, questionText } from "./texts.ts";

const COMMENTS = "/issues/{issue_number}/comments";

/** The issue of a task, or of the nearest one that it came from. */
function nearestIssue(bridge: Bridge, view: ProjectView, task: Task | undefined): number | undefined {
  if (!task) return undefined;
  const above = view.tasks.get(task.reworkOf ?? task.parent ?? task.origin ?? 0);
  return issueOf(bridge.github, task) ?? nearestIssue(bridge, view, above);
}

/** The token is an app's or a maintainer's. Anyone else may have copied a mark. */
async function isOwn({ github }: Bridge, { body, user }: Comment): Promise<boolean> {
  return markOf(body).length > 0 && (user?.type === "Bot" || github.canWrite(user));
}

async function answer({ board, say }: Bridge, task: Task, { user, body = "" }: Comment): Promise<void> {
  // "Quote reply" begins with the question, or with a stranger's comment. A browser ends its lines with CRLF.
  const whole = `${user?.login} answered on GitHub: ${body.replace(/^(>[^\n]*\n|\s*\n)+/, "")}`;
  const guidance = excerpt(whole, LIMITS.guidance);
  await board.resolve({ id: task.id, action: "retry", guidance, ifMatch: task.etag });
  if (whole.length > LIMITS.guidance)
    await board.comment({ id: task.id, kind: "plain", body: excerpt(whole, LIMITS.text) });
  say(`task ${task.id}: ${user?.login} answered its question`);
}

/** Puts a task's question on its issue, or brings back the answer. */
export async function relayQuestion(bridge: Bridge, view: ProjectView, task: Task): Promise<void> {
  const { github } = bridge;
  const issue_number = nearestIssue(bridge, view, task);
  if (!issue_number || !task.escalation) return;
  const asking = mark("question", task.id, Date.parse(task.escalation.at));
  let asked = false;
  for (const comment of await github.list<Comment>(COMMENTS, { issue_number })) {
    if (await isOwn(bridge, comment)) asked ||= comment.body?.startsWith(asking) === true;
    else if (asked && (await github.canWrite(comment.user)))
      return answer(bridge, task, comment).catch((error: unknown) => {
        if (!isRefusal(error, "version_changed")) throw error;
      });
  }
  if (asked) return;
  await write(bridge, "POST", COMMENTS, { issue_number, body: `${asking}\n\n${questionText(task)}` });
  bridge.say(`task ${task.id}: asked its question on #${issue_number}`);
}

/** The tasks whose questions belong on an issue: one for each issue, so that a reply answers only one. */
export function askingTasks(bridge: Bridge, view: ProjectView): Task[] {
  const waiting = [...view.tasks.values()]
    .filter(({ status, escalation }) => status === "escalated" && escalation?.question)
    .sort((a, b) => Date.parse(b.escalation?.at ?? "") - Date.parse(a.escalation?.at ?? ""));
  return [...new Map(waiting.map((task) => [nearestIssue(bridge, view, task), task])).values()];
}
