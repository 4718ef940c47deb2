import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { AttachmentKind } from "../../protocol/attachments.ts";
import { flag, whole } from "./columns.ts";
import { tasks } from "./tasks.ts";
import { allocations } from "./work.ts";

export const attachments = sqliteTable(
  "attachments",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    taskId: whole().references(() => tasks.id),
    allocationId: whole().references(() => allocations.id),
    /** A runner shares its token with its agent. The agent does not know this, so it cannot add to the record. */
    key: text().notNull(),
    kind: text().$type<AttachmentKind>().notNull(),
    bytes: whole(),
    closed: flag(),
    createdAt: whole(),
    updatedAt: whole(),
  },
  (t) => [uniqueIndex("attachments_key").on(t.allocationId, t.key), index("attachments_task").on(t.taskId)],
);

/** Parts are only added and dropped, so a live run's next part costs the same however long the run is. */
export const attachmentParts = sqliteTable(
  "attachment_parts",
  {
    attachmentId: whole().references(() => attachments.id),
    start: whole(),
    data: text().notNull(),
  },
  (t) => [primaryKey({ columns: [t.attachmentId, t.start] })],
);
