import type { Comment, CommentKind } from "./comments.ts";
import { quote } from "./quote.ts";
import type { Question } from "./tasks.ts";

const VERBS: Record<CommentKind, string> = {
  question: "asked",
  answer: "answered",
  guidance: "decided",
  handoff: "handed over",
  summary: "submitted",
  plain: "wrote",
};

/** Whether an operator or a coordinator decided something in this comment. */
export function isDecision({ kind }: Pick<Comment, "kind">): boolean {
  return kind === "answer" || kind === "guidance";
}

/** With its options and its recommendation, since "the second" or "go ahead" means nothing without them. */
export function questionText({ text, options = [], recommendation }: Question): string {
  const choices = options.map((option, index) => `Option ${index + 1}: ${option}`);
  return [text, ...choices, ...(recommendation ? [`Recommended: ${recommendation}`] : [])].join("\n");
}

/** One comment as Markdown for a model to read. It names its task unless that is `readerTaskId`. */
export function commentText(comment: Comment, readerTaskId = comment.taskId): string {
  const { taskId, author, role, kind, body, question, file, line } = comment;
  const task = taskId === readerTaskId ? "" : `, on task ${taskId}`;
  const place = file === null ? "" : `, about ${quote(file, "inline")}${line === null ? "" : ` line ${line}`}`;
  const said = `${author} (${role}) ${VERBS[kind]}${task}${place}:`;
  if (question === null) return `${said}\n${quote(body)}`;
  const asked = quote(questionText(question));
  return kind === "question" ? `${said}\n${asked}` : `To the question:\n${asked}\n\n${said}\n${quote(body)}`;
}
