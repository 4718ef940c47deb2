import * as z from "zod";
import type { Operation } from "../operation.ts";
import { OPERATORS } from "../operation.ts";

export const sweepOperations = {
  sweep: {
    method: "POST",
    path: "/v1/sweep",
    summary:
      "Run the sweep now: lapsed leases, time-outs, http checks, schedules, chain alarms, the webhook and old idempotency records.",
    roles: OPERATORS,
    mcp: false,
    input: z.strictObject({}),
    output: z.object({ settled: z.int(), probed: z.int(), forgotten: z.int() }),
  },
} satisfies Record<string, Operation>;
