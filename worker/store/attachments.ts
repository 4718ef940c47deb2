import { and, eq, gt, gte, type SQL, sql } from "drizzle-orm";
import { ATTACHMENT_LIMITS, type AttachmentKind, type AttachmentPart, type Upload } from "../protocol/attachments.ts";
import { DEFAULT_POLICY } from "../protocol/policy.ts";
import type { AllocationRow } from "../rules/model.ts";
import { TAKES_WRITES } from "./backup/state.ts";
import { build, first, int, type Query, select } from "./query.ts";
import { attachmentParts, attachments } from "./schema/attachments.ts";
import { allocations } from "./schema/work.ts";

const { headBytes, tailBytes, perAllocation } = ATTACHMENT_LIMITS;
const DAY_MS = 86_400_000;

/** Stores an upload with no read before it, so that it can ride on a heartbeat. Sending it twice does no harm. */
export function storeUpload(allocation: AllocationRow, upload: Upload, now: number): SQL[] {
  const open = sql`allocationId = ${allocation.id} and key = ${upload.key} and not closed`;
  const create = sql`insert into attachments (taskId, allocationId, key, kind, bytes, closed, createdAt, updatedAt)
    select ${int(allocation.taskId)}, ${int(allocation.id)}, ${upload.key}, ${upload.kind}, 0, 0, ${int(now)}, ${int(now)}
    where not exists (select 1 from attachments where allocationId = ${allocation.id} and key = ${upload.key})
      and (select count(*) from attachments where allocationId = ${allocation.id}) < ${perAllocation}`;
  const append = ({ offset, data }: AttachmentPart): SQL[] => [
    sql`insert into attachment_parts (attachmentId, start, data)
      select id, ${int(offset)}, ${data} from attachments where ${open} and bytes <= ${offset}`,
    sql`update attachments set bytes = ${int(offset + data.length)}, updatedAt = ${int(now)} where ${open} and bytes <= ${offset}`,
  ];
  const end = Math.max(0, ...upload.parts.map(({ offset, data }) => offset + data.length));
  const dropMiddle = sql`delete from attachment_parts where attachmentId = (select id from attachments where ${open})
    and start >= ${headBytes} and start < ${end - tailBytes} and start + length(data) <= ${end - tailBytes}`;
  return [
    create,
    ...upload.parts.flatMap(append),
    ...(end > headBytes + tailBytes ? [dropMiddle] : []),
    ...(upload.last ? [sql`update attachments set closed = 1, updatedAt = ${int(now)} where ${open}`] : []),
  ];
}

function described(where: SQL | undefined, limit: number) {
  const { id, taskId, allocationId, kind, bytes, closed, createdAt, updatedAt } = attachments;
  const { agent, endedAt } = allocations;
  const allocationKind = sql<AllocationRow["kind"]>`${allocations.kind}`.as("allocationKind");
  return select(
    build
      .select({ id, taskId, allocationId, allocationKind, agent, kind, bytes, closed, endedAt, createdAt, updatedAt })
      .from(attachments)
      .innerJoin(allocations, eq(allocations.id, allocationId))
      .where(where)
      .orderBy(id)
      .limit(limit),
  );
}

export type AttachmentRow = ReturnType<ReturnType<typeof described>["decode"]>[number];

export function attachmentPage(
  taskId: number,
  page: { kind?: AttachmentKind; after: number; limit: number },
): Query<AttachmentRow[]> {
  const ofKind = page.kind && eq(attachments.kind, page.kind);
  return described(and(eq(attachments.taskId, taskId), gt(attachments.id, page.after), ofKind), page.limit);
}

export function attachmentById(id: number): Query<AttachmentRow | undefined> {
  return first(described(eq(attachments.id, id), 1));
}

export function attachmentByKey(allocationId: number, key: string): Query<AttachmentRow | undefined> {
  return first(described(and(eq(attachments.allocationId, allocationId), eq(attachments.key, key)), 1));
}

export function partsFrom(id: number, offset: number): Query<AttachmentPart[]> {
  const { attachmentId, start, data } = attachmentParts;
  const rows = build
    .select({ offset: start, data })
    .from(attachmentParts)
    .where(and(eq(attachmentId, id), gte(start, offset)))
    .orderBy(start);
  return select(rows);
}

/** Deletes some of the oldest attachments, if they have expired. Ids order them by age, which spares an index. */
export function expireAttachments(now: number, limit: number): Record<"parts" | "expired", Query<number>> {
  const days = sql`(select coalesce(policy ->> 'attachmentDays', ${DEFAULT_POLICY.attachmentDays}) from board)`;
  const before = sql`${now} - ${days} * ${DAY_MS}`;
  const expired = sql`select id from (select id, updatedAt from attachments
      where (select createdAt from attachments order by id limit 1) <= ${before} order by id limit ${limit})
    where updatedAt <= ${before} and ${TAKES_WRITES}`;
  const counted = (statement: SQL): Query<number> => ({ sql: statement, decode: (rows) => rows.length });
  return {
    parts: counted(sql`delete from attachment_parts where attachmentId in (${expired})`),
    expired: counted(sql`delete from attachments where id in (${expired}) returning 1`),
  };
}
