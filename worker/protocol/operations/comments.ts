import * as z from "zod";
import { comment } from "../comments.ts";
import { id, nextPage, paging, taskId, words } from "../common.ts";
import { LIMITS } from "../limits.ts";
import type { Operation } from "../operation.ts";
import { ACTORS, DECIDERS, READERS } from "../operation.ts";

export const commentOperations = {
  comment: {
    method: "POST",
    path: "/v1/tasks/{id}/comments",
    summary: "Add to a task's history. Guidance stays in every later brief, and its holder must re-read.",
    roles: ACTORS,
    mcp: DECIDERS,
    input: z.strictObject({
      id: taskId,
      body: words(LIMITS.text),
      kind: z
        .enum(["guidance", "plain"])
        .optional()
        .describe("Operators and coordinators give guidance by default. A plain comment decides nothing."),
      file: words(4_096).optional().describe("The path that it is about."),
      line: id.optional().describe("A line of that file."),
    }),
    output: z.object({ comment }),
  },
  listComments: {
    method: "GET",
    path: "/v1/tasks/{id}/comments",
    summary: "List a task's history, oldest first.",
    roles: READERS,
    input: z.strictObject({ id: taskId, ...paging }),
    output: z.object({ comments: z.array(comment), nextPage }),
  },
} satisfies Record<string, Operation>;
