import * as z from "zod";
import { seq, time } from "../common.ts";
import { type Operation, READERS } from "../operation.ts";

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
    }),
  },
} satisfies Record<string, Operation>;
