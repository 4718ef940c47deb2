import * as z from "zod";
import { project, time, words } from "../common.ts";
import { ACTORS, type Operation } from "../operation.ts";

export const haltReason = z.enum(["outage", "cap"]);

const halt = z.strictObject({
  reason: haltReason.describe("Its provider is down or at a limit, or it has spent all that it may."),
  detail: words(2_000).describe("What happened, for the attention list."),
  until: time.optional().describe("When it will try again."),
});
export type Halt = z.infer<typeof halt>;

export const haltOperations = {
  reportHalt: {
    method: "PUT",
    path: "/v1/halt",
    summary: "Say why your runner takes no work, or that it does again. The attention list shows it.",
    roles: ACTORS,
    mcp: false,
    input: z.strictObject({
      halt: halt.optional().describe("Leave it out when the runner works again."),
      project: project.optional().describe("The project that it works on."),
    }),
    output: z.object({ halted: z.boolean().describe("Whether a halt is now on record for you.") }),
  },
} satisfies Record<string, Operation>;
