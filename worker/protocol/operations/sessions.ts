import * as z from "zod";
import { name, time } from "../common.ts";
import type { Operation } from "../operation.ts";
import { OPERATORS } from "../operation.ts";

const session = z.object({
  id: z.string().describe("It lets nobody in."),
  agent: z.string(),
  browser: z.string().describe("The start of the User-Agent that signed in."),
  current: z.boolean().describe("This request came from it."),
  createdAt: time,
  expiresAt: time,
});
export type ConsoleSession = z.infer<typeof session>;

export const sessionOperations = {
  listSessions: {
    method: "GET",
    path: "/v1/sessions",
    summary: "List who is signed in to the console, newest first.",
    roles: OPERATORS,
    mcp: false,
    input: z.strictObject({}),
    output: z.object({ sessions: z.array(session) }),
  },
  endSession: {
    method: "POST",
    path: "/v1/sessions/{id}/end",
    summary: "Sign a browser out of the console. Its agent's token goes on working.",
    roles: OPERATORS,
    mcp: false,
    input: z.strictObject({ id: name.describe("Session id.") }),
    output: z.object({ session }),
  },
} satisfies Record<string, Operation>;
