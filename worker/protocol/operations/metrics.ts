import * as z from "zod";
import { type Operation, READERS } from "../operation.ts";

export const metricOperations = {
  getMetrics: {
    method: "GET",
    path: "/v1/metrics",
    summary: "Give the queue's depth and age, grants, outcomes, spend and what waits for a person, as OpenMetrics.",
    roles: READERS,
    mcp: false,
    textType: "application/openmetrics-text; version=1.0.0; charset=utf-8",
    input: z.strictObject({}),
    output: z.object({ text: z.string().describe("The metrics, in the OpenMetrics text format.") }),
  },
} satisfies Record<string, Operation>;
