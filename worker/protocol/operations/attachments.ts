import * as z from "zod";
import { attachment, attachmentKind, attachmentPart, upload } from "../attachments.ts";
import { allocationId, id, nextPage, paging, taskId } from "../common.ts";
import type { Operation } from "../operation.ts";
import { ACTORS, OVERSEERS } from "../operation.ts";

// None is an MCP tool: a model cannot read or write gzip.
export const attachmentOperations = {
  attach: {
    method: "POST",
    path: "/v1/tasks/{id}/attachments",
    summary: "Add parts to a transcript or a diff, under an allocation that you hold or held in the last hour.",
    roles: ACTORS,
    mcp: false,
    input: upload.extend({ id: taskId, allocationId }),
    output: z.object({ attachment }),
  },
  listAttachments: {
    method: "GET",
    path: "/v1/tasks/{id}/attachments",
    summary: "List a task's transcripts and diffs, oldest first.",
    roles: OVERSEERS,
    mcp: false,
    input: z.strictObject({ id: taskId, kind: attachmentKind.optional(), ...paging }),
    output: z.object({ attachments: z.array(attachment), nextPage }),
  },
  getAttachment: {
    method: "GET",
    path: "/v1/tasks/{id}/attachments/{attachmentId}",
    summary: "Read a transcript or a diff. To follow a live one, pass its `bytes` as the next `after`.",
    roles: OVERSEERS,
    mcp: false,
    input: z.strictObject({
      id: taskId,
      attachmentId: id.describe("Attachment id."),
      after: z.int().min(0).optional().describe("Only the parts from this offset on."),
    }),
    output: z.object({ attachment, parts: z.array(attachmentPart) }),
  },
} satisfies Record<string, Operation>;
