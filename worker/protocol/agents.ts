import * as z from "zod";
import { seq, time } from "./common.ts";

export const ROLES = ["worker", "verifier", "coordinator", "operator", "reporter", "observer"] as const;
export const role = z.enum(ROLES);
export type Role = z.infer<typeof role>;

/** The operator whose token is the secret `MUSTER_ADMIN_TOKEN`. */
export const ADMIN = "admin";
/** The actor of what the board does by itself. */
export const BOARD = "board";

export const agent = z.object({
  name: z.string(),
  role,
  status: z.enum(["active", "paused", "revoked"]),
  autoApprove: z.boolean(),
  factPrefixes: z.array(z.string()),
  effectTargets: z.array(z.string()),
  skills: z.array(z.string()),
  projects: z.array(z.string()).describe("The projects that its token is confined to; empty for the whole board."),
  createdAt: time,
});
export type Agent = z.infer<typeof agent>;

export const cursor = z.object({ name: z.string(), seq });
export type Cursor = z.infer<typeof cursor>;
