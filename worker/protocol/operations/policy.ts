import * as z from "zod";
import type { Operation } from "../operation.ts";
import { OPERATORS, OVERSEERS, READERS } from "../operation.ts";
import { policy, policyChange } from "../policy.ts";

export const policyOperations = {
  getPolicy: {
    method: "GET",
    path: "/v1/policy",
    summary: "Show the board's policy.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({}),
    output: z.object({ policy }),
  },
  updatePolicy: {
    method: "PATCH",
    path: "/v1/policy",
    summary: "Change the named policy fields.",
    roles: OPERATORS,
    input: policyChange,
    output: z.object({ policy }),
  },
} satisfies Record<string, Operation>;
