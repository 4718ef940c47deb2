import { ADMIN } from "../protocol/agents.ts";
import type { Input } from "../protocol/table.ts";
import type { Actor } from "./model.ts";
import { refuseField } from "./refusal.ts";
import { iso, same } from "./values.ts";

/** What an export says of the history that the board has lost. */
export type Later = NonNullable<Input<"recover">["later"]>;
type StoredAgent = Actor & { tokenHash: string | null; createdAt: number };

/** A file from another board or an earlier time would vouch for tokens that were revoked since. */
export function expectLater(later: Later, agents: StoredAgent[], changedAt: number): void {
  const hint = "Name an export of this board from just before it went back, or no file, which voids every token.";
  const created = new Map(later.agents.map(({ name, createdAt }) => [name, createdAt]));
  if (Date.parse(later.exportedAt) < changedAt)
    refuseField("invalid", "later", `the export is older than the board, which last changed at ${iso(changedAt)}.`, {
      hint,
    });
  const unknown = agents.find(({ name, createdAt }) => created.get(name) !== createdAt);
  if (unknown)
    refuseField("invalid", "later", `the export does not have this board's agent ${unknown.name}.`, { hint });
}

/** What must change so that an agent may do no more than it could at the time of the export. It never gains anything. */
export function laterLimits(agent: StoredAgent, then: Later["agents"][number]): Partial<StoredAgent> | undefined {
  if (agent.name === ADMIN || agent.status === "revoked") return undefined;
  if (then.status === "revoked") return { status: "revoked", tokenHash: null };
  const fields = ["tokenHash", "role", "autoApprove", "factPrefixes", "effectTargets", "projects"] as const;
  const voided = agent.tokenHash !== null && fields.some((field) => !same(agent[field], then[field]));
  const paused = then.status === "paused" && agent.status === "active";
  if (!voided && !paused) return undefined;
  return { ...(voided && { tokenHash: null }), ...(paused && { status: "paused" as const }) };
}
