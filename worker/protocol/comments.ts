import * as z from "zod";
import { role } from "./agents.ts";
import { id, time } from "./common.ts";
import { question } from "./tasks.ts";

export const commentKind = z.enum(["question", "answer", "guidance", "handoff", "summary", "plain"]);
export type CommentKind = z.infer<typeof commentKind>;

/** What was said, as the log has it. */
export const commentContent = z.object({
  kind: commentKind.describe("An answer or guidance is a decision: it stays whole in every later brief."),
  body: z.string(),
  question: question.nullable().describe("The question that it asks, or that it replies to."),
  file: z.string().nullable(),
  line: z.int().nullable(),
});
export type CommentContent = z.infer<typeof commentContent>;

export const comment = z.object({
  id,
  taskId: id,
  author: z.string(),
  role: role.describe("Its author's role at the time."),
  ...commentContent.shape,
  createdAt: time,
});
export type Comment = z.infer<typeof comment>;
