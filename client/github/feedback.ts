import { quote } from "../../worker/protocol/quote.ts";
import { type LineComment, REVIEW_LIMITS } from "../../worker/protocol/review.ts";
import { excerpt } from "../common/excerpt.ts";
import { hasCommit } from "../git/repository.ts";
import { changedPaths } from "../git/tree.ts";
import { isOpen, LIMITS, type Task } from "../sdk/index.ts";
import type { Bridge } from "./bridge.ts";
import { failuresOn } from "./failures.ts";
import { tellOperator, wasTold } from "./notices.ts";
import type { ProjectView } from "./project-view.ts";
import type { Pull, Review, ReviewComment } from "./replies.ts";

/** A reason to send work back. */
interface Feedback {
  /** Names it, and begins the remark. So the send-back is itself the record that it was acted on. */
  heading: string;
  /** Whether it uses one of the task's attempts. A person who asks again is no loop. */
  automatic: boolean;
  read: () => Promise<{ remark: string; lines: LineComment[]; notes: string[] }>;
}

const FAILURES_SHOWN = 3;
/** More would pass the board's limit on a task's decisions. */
const LINES_DECIDED = 30;
const { remarkChars } = REVIEW_LIMITS;

async function fromChecks({ github }: Bridge, { number, head }: Pull): Promise<Feedback[]> {
  const failures = (await failuresOn(github, head.sha)).slice(0, FAILURES_SHOWN);
  const read: Feedback["read"] = async () => {
    const notes: string[] = [];
    for (const { name, output } of failures)
      notes.push(`The check ${name} failed. Its output ends:\n${await output()}`);
    const names = failures.map(({ name }) => name).join(", ");
    return { remark: `Make these pass: ${names}. Their output is in this task's comments.`, lines: [], notes };
  };
  const heading = `CI failed on ${head.sha.slice(0, 12)}, in pull request #${number}.`;
  return failures.length > 0 ? [{ heading, automatic: true, read }] : [];
}

async function readReview({ github }: Bridge, pull: Pull, review: Review): ReturnType<Feedback["read"]> {
  const all = await github.list<ReviewComment>("/pulls/{pull_number}/comments", { pull_number: pull.number });
  const whole = all
    .filter(({ pull_request_review_id, body }) => pull_request_review_id === review.id && body?.trim())
    .map(
      ({ path, line, original_line, side, body = "" }): LineComment => ({
        file: path,
        line: line ?? original_line ?? 1,
        side: side === "LEFT" ? "old" : "new",
        text: body,
      }),
    );
  const remark = review.body?.trim() || "See the comments on its lines.";
  const lines = whole.slice(0, LINES_DECIDED).map((line) => ({ ...line, text: excerpt(line.text, remarkChars) }));
  const cut = whole.filter(({ text }, index) => index >= LINES_DECIDED || text.length > remarkChars);
  const notes = cut.map(({ file, line, text }) => `On ${quote(file, "inline")}, line ${line}: ${text}`);
  return { remark, lines, notes: remark.length > remarkChars - 200 ? [remark, ...notes] : notes };
}

/** GitHub lets nobody ask for changes to their own pull request, so a review by the token's owner counts as asking. */
async function fromReviews(bridge: Bridge, pull: Pull): Promise<Feedback[]> {
  const reviews = await bridge.github.list<Review>("/pulls/{pull_number}/reviews", { pull_number: pull.number });
  const asking: Feedback[] = [];
  for (const [index, review] of reviews.entries()) {
    const { id, state, user } = review;
    const asks = state === "CHANGES_REQUESTED" || (state === "COMMENTED" && user?.login === pull.user?.login);
    const withdrawn = reviews
      .slice(index)
      .some((later) => later.state === "APPROVED" && later.user?.login === user?.login);
    if (!asks || withdrawn || !(await bridge.github.canWrite(user))) continue;
    const heading = `Review ${id} of pull request #${pull.number} asks for changes.`;
    asking.push({ heading, automatic: false, read: () => readReview(bridge, pull, review) });
  }
  return asking;
}

/** The task that a send-back filed keeps its remark as its first guidance. */
async function remarksOn({ board }: Bridge, followUps: Task[]): Promise<Map<Task, string>> {
  const remarks = new Map<Task, string>();
  for (const task of followUps) {
    const [first] = (await board.listComments({ id: task.id, limit: 1 })).comments;
    if (first?.kind === "guidance") remarks.set(task, first.body);
  }
  return remarks;
}

/** Output is others' text, so it decides nothing. Whatever a crash left out is added now. */
async function addNotes({ board }: Bridge, { id }: Task, notes: string[]): Promise<void> {
  const { comments } = await board.listComments({ id, limit: 200 });
  for (const body of notes.map((note) => excerpt(note, LIMITS.text))) {
    if (!comments.some((comment) => comment.body === body)) await board.comment({ id, kind: "plain", body });
  }
}

/** Of a night's tasks, the last that changed the file in question, or else the last of all. */
async function taskAtFault({ repository }: Bridge, tasks: Task[], file: string | undefined): Promise<Task | undefined> {
  const candidates = tasks.filter(({ reverts }) => !reverts).reverse();
  for (const task of file && candidates.length > 1 ? candidates : []) {
    const { base = "", commit = "" } = task.result?.landed ?? {};
    const known = (await hasCommit(repository, base)) && (await hasCommit(repository, commit));
    if (known && (await changedPaths(repository.root, base, commit)).includes(file as string)) return task;
  }
  return candidates[0];
}

/** What the original's budget has left after all its reworks, unless it is spent. */
function budgetLeft(
  view: ProjectView,
  task: Task,
  { automatic }: Feedback,
): { usd?: number; tokens?: number } | undefined {
  const { budget } = view.originalOf(task).contract;
  const family = view.familyOf([task]);
  if (automatic && family.length >= budget.attempts) return undefined;
  const left: { usd?: number; tokens?: number } = {};
  for (const [measure, least] of [
    ["usd", 0.000001],
    ["tokens", 1],
  ] as const) {
    const cap = budget[measure];
    if (cap === undefined) continue;
    left[measure] = Number(family.reduce((rest, { spent }) => rest - spent[measure], cap).toFixed(6));
    if (left[measure] < least) return undefined;
  }
  return left;
}

/** Sends a pull request's work back for one review or one failed commit, if no rework of it is under way. */
export async function bringBackFeedback(bridge: Bridge, view: ProjectView, pull: Pull, tasks: Task[]): Promise<void> {
  const { board, repository, lease } = bridge;
  const found = [...(await fromReviews(bridge, pull)), ...(await fromChecks(bridge, pull))];
  if (found.length === 0) return;
  const followUps = view.familyOf(tasks).filter(({ reworkOf }) => reworkOf);
  const remarks = [...(await remarksOn(bridge, followUps))];
  for (const feedback of found) {
    const [rework] = remarks.find(([, remark]) => remark.startsWith(feedback.heading)) ?? [];
    if (rework?.status === "queued") await addNotes(bridge, rework, (await feedback.read()).notes);
    if (rework || followUps.some(({ status }) => isOpen(status))) continue;
    const key = `${pull.html_url} ${feedback.heading}`;
    // GitHub may not have seen the latest push yet.
    if (wasTold(view, key) || (await repository.branches.tip(pull.head.ref)) !== pull.head.sha) continue;

    const { remark, lines, notes } = await feedback.read();
    const task = await taskAtFault(bridge, tasks, lines[0]?.file);
    if (!task) return;
    const budget = budgetLeft(view, task, feedback);
    if (!budget) {
      const what = `${feedback.heading} The budget of task ${view.originalOf(task).id} is spent`;
      await tellOperator(bridge, view, { key, what, tasks: [task] });
      continue;
    }
    await lease.expectHeld();
    const said = `${feedback.heading}\n${excerpt(remark, remarkChars - feedback.heading.length - 1)}`;
    const sent = await board.sendBack({ id: task.id, remark: said, lines, budget });
    await addNotes(bridge, sent.task, notes);
    return bridge.say(`${feedback.heading} Task ${sent.task.id} reworks task ${task.id}.`);
  }
}
