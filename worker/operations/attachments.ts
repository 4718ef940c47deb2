import { ATTACHMENT_LIMITS, type Attachment } from "../protocol/attachments.ts";
import { refuse, refuseField } from "../rules/refusal.ts";
import { iso } from "../rules/values.ts";
import type { Handler } from "../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../runtime/paging.ts";
import type { AttachmentRow } from "../store/attachments.ts";
import { attachmentById, attachmentByKey, attachmentPage, partsFrom, storeUpload } from "../store/attachments.ts";
import { allocationFamily, familyOf } from "../store/tasks/family.ts";

function present({ closed, endedAt, createdAt, updatedAt, ...row }: AttachmentRow): Attachment {
  return { ...row, live: !closed && endedAt === null, createdAt: iso(createdAt), updatedAt: iso(updatedAt) };
}

export const attach: Handler<"attach"> = async (ctx, { id, allocationId, ...upload }) => {
  const draft = ctx.draft(await ctx.load(allocationFamily(allocationId)));
  const allocation = draft.allocation(allocationId);
  if (allocation.agent !== ctx.caller.name)
    refuse("forbidden", `Allocation ${allocationId} belongs to ${allocation.agent}.`);
  if (allocation.taskId !== id) refuseField("invalid", "allocationId", `it is for task ${allocation.taskId}.`);
  // A run that was stopped still has its last lines to send, and they say why.
  if (ctx.now > (allocation.endedAt ?? Infinity) + ATTACHMENT_LIMITS.lateSeconds * 1000)
    refuse("allocation_ended", `Allocation ${allocationId} ended more than an hour ago.`);

  const writes = storeUpload(allocation, upload, ctx.now);
  const reads = { stored: attachmentByKey(allocationId, upload.key) };
  const { stored } = (await ctx.commitAndRead(draft, {}, { writes, reads, repeatable: true })).read;
  if (!stored) refuse("over_limit", `An allocation has at most ${ATTACHMENT_LIMITS.perAllocation} attachments.`);
  return { attachment: present(stored) };
};

export const listAttachments: Handler<"listAttachments"> = async (ctx, input) => {
  const [after = 0] = placeIn(input.page);
  const { found, tasks } = await ctx.load({
    found: attachmentPage(input.id, { kind: input.kind, after, limit: rowsToRead(input) }),
    tasks: familyOf(input.id).tasks,
  });
  ctx.draft({ tasks, allocations: [] }).task(input.id);
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  return { attachments: rows.map(present), nextPage };
};

export const getAttachment: Handler<"getAttachment"> = async (ctx, { id, attachmentId, after = 0 }) => {
  const { found, parts, tasks } = await ctx.load({
    found: attachmentById(attachmentId),
    parts: partsFrom(attachmentId, after),
    tasks: familyOf(id).tasks,
  });
  ctx.draft({ tasks, allocations: [] }).task(id);
  if (found?.taskId !== id) {
    const hint = `List its attachments again. They expire after ${ctx.policy.attachmentDays} days.`;
    refuse("not_found", `Task ${id} has no attachment ${attachmentId}.`, { hint });
  }
  return { attachment: present(found), parts };
};
