import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Role } from "../../protocol/agents.ts";
import type { CommentKind } from "../../protocol/comments.ts";
import type { Question } from "../../protocol/tasks.ts";
import { jsonOf, whole } from "./columns.ts";
import { tasks } from "./tasks.ts";

/** What the event log holds of what was said on each task, so that a brief need not read the log. */
export const comments = sqliteTable(
  "comments",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    taskId: whole().references(() => tasks.id),
    kind: text().$type<CommentKind>().notNull(),
    author: text().notNull(),
    role: text().$type<Role>().notNull(),
    createdAt: whole(),
    file: text(),
    line: integer(),
    question: jsonOf<Question>(),
    body: text().notNull(),
  },
  (t) => [
    index("comments_task").on(t.taskId),
    index("comments_decisions").on(t.taskId).where(sql`kind in ('answer', 'guidance')`),
  ],
);
