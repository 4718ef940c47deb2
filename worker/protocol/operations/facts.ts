import * as z from "zod";
import { json, key, nextPage, paging } from "../common.ts";
import { fact } from "../facts.ts";
import type { Operation } from "../operation.ts";
import { OVERSEERS, READERS } from "../operation.ts";

export const factOperations = {
  reportFact: {
    method: "POST",
    path: "/v1/facts",
    summary: "Report a fact, which may finish or fail the tasks that wait for it.",
    roles: ["reporter", "operator"],
    input: z.strictObject({
      key,
      value: json,
      version: z.number().optional().describe("An older version is ignored."),
    }),
    output: z.object({ fact, applied: z.boolean() }),
  },
  listFacts: {
    method: "GET",
    path: "/v1/facts",
    summary: "List facts by key.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ prefix: key.optional(), ...paging, page: key.optional() }),
    output: z.object({ facts: z.array(fact), nextPage }),
  },
} satisfies Record<string, Operation>;
