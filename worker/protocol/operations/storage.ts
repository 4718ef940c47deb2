import * as z from "zod";
import { nextPage, paging, seq, time } from "../common.ts";
import { OPERATORS, type Operation, READERS } from "../operation.ts";

export const storageOperations = {
  getStorage: {
    method: "GET",
    path: "/v1/storage",
    summary: "Give the database's size, its limit, and how far its history has been pruned.",
    roles: READERS,
    mcp: false,
    input: z.strictObject({}),
    output: z.object({
      bytes: z.int().describe("The size of the database."),
      limitBytes: z.int().describe("The size at which it refuses writes."),
      warn: z.boolean().describe("It has passed 70% of the limit: prune it."),
      prunedThrough: seq.describe("The log is whole after this `seq`; 0 if it was never pruned."),
      prunedBefore: time.nullable().describe("The latest time that a prune was given."),
      prunings: z.int().describe("Rises with each request that prunes."),
    }),
  },
  prune: {
    method: "POST",
    path: "/v1/prune",
    summary: "Remove some of the history of what closed before a time. Export the board first.",
    roles: OPERATORS,
    mcp: false,
    input: z.strictObject({
      before: time.describe("What closed before this may go."),
      exportedThrough: seq.describe("The last event in your export. Nothing later is removed."),
      page: paging.page,
    }),
    output: z.object({
      removed: z
        .object({
          histories: z.int().describe("Tasks that lost their events, comments, allocations and attachments."),
          tasks: z.int().describe("Such tasks that nothing needs, which are gone altogether."),
          chains: z.int().describe("Chains of messages."),
          events: z.int().describe("Events that were about no task."),
        })
        .describe("What this request removed."),
      nextPage: nextPage.describe("Pass it as `page`, until it is null."),
    }),
  },
} satisfies Record<string, Operation>;
