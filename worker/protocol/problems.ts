import * as z from "zod";

/** Every refusal code, with its HTTP status and what to do about it when nothing more specific applies. */
export const PROBLEMS = {
  invalid: { status: 400, hint: "Correct the named field and send the request again." },
  unauthenticated: { status: 401, hint: "Send a current token as `Authorization: Bearer TOKEN`." },
  forbidden: { status: 403, hint: "Do not retry. Leave this to a role that may do it." },
  out_of_scope: { status: 403, hint: "Undo the change, or escalate to ask for a wider scope." },
  not_found: { status: 404, hint: "Check the id or name." },
  allocation_ended: { status: 409, hint: "Stop working on this task and claim again." },
  reread_required: { status: 409, hint: "Call reread, read the brief, then try something else." },
  at_capacity: { status: 409, hint: "Call resume to see what you hold; submit or release it first." },
  wrong_status: { status: 409, hint: "Read it again and act on its current status." },
  version_changed: { status: 409, hint: "Read it again and decide on what it says now, with its etag as ifMatch." },
  unsettled_effect: { status: 409, hint: "Find out whether the effect happened, then settle it." },
  cycle: { status: 409, hint: "Remove one of the named edges." },
  cursor_invalid: { status: 409, hint: "Read the board's current state, then follow the log from its head." },
  too_large: { status: 413, hint: "Send less, and link to large material instead." },
  self_attested: { status: 422, hint: "Add a review, command, http or fact check that the worker does not control." },
  idempotency_mismatch: { status: 422, hint: "Use a new Idempotency-Key for a different request." },
  over_limit: { status: 422, hint: "Stay within the named limit." },
  rate_limited: { status: 429, hint: "Wait for Retry-After seconds, then try again." },
  internal: { status: 500, hint: "This is a fault in the board. Tell an operator." },
  unavailable: { status: 503, hint: "Wait for Retry-After seconds, then resend with the same Idempotency-Key." },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

export const problemExtras = z.object({
  hint: z.string(),
  field: z.string().optional().describe("The request field at fault."),
  reason: z.string().optional().describe("Why the allocation ended, a re-read is due, or the board is unavailable."),
  cycle: z
    .array(z.union([z.number(), z.string()]))
    .optional()
    .describe("Task ids or plan refs, in order."),
  paths: z.array(z.string()).optional().describe("The targets that lie outside the scope."),
  changes: z
    .array(z.object({ type: z.string(), actor: z.string(), at: z.string() }))
    .optional()
    .describe("The events that made a decision stale."),
  retryAfterSeconds: z.number().optional(),
  spentCounted: z.literal(true).optional().describe("The call's `spent` was counted. Leave it out of a new call."),
});

/** An RFC 9457 problem document. */
export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number(),
  code: z.enum(Object.keys(PROBLEMS) as [ProblemCode]),
  detail: z.string(),
  ...problemExtras.shape,
});

export type Problem = z.infer<typeof problem>;
export type ProblemExtras = Partial<z.infer<typeof problemExtras>>;

export function problemDocument(code: ProblemCode, detail: string, extras: ProblemExtras = {}): Problem {
  const { status, hint } = PROBLEMS[code];
  return { type: `urn:muster:${code}`, title: code.replaceAll("_", " "), status, code, detail, hint, ...extras };
}
