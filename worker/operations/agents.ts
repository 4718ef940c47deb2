import type { Agent } from "../protocol/agents.ts";
import { ADMIN, BOARD } from "../protocol/agents.ts";
import type { Output } from "../protocol/table.ts";
import { presentAgent } from "../rules/present.ts";
import { refuse, refuseField } from "../rules/refusal.ts";
import { iso, same } from "../rules/values.ts";
import { revoke } from "../rules/work/leases.ts";
import type { Context } from "../runtime/context.ts";
import { mintToken } from "../runtime/credentials.ts";
import type { Handler } from "../runtime/handler.ts";
import { pageOf, rowsToRead } from "../runtime/paging.ts";
import { presenceOf } from "../runtime/presence.ts";
import type { AgentRow } from "../store/agents.ts";
import { agentByName, agentPage, agentUnchanged, insertAgent, updateAgentRow } from "../store/agents.ts";
import { family } from "../store/tasks/family.ts";
import { holdsNothing, tasksHeldByName } from "../store/work/allocations.ts";

function expectConfinable({ role, projects }: Agent): void {
  if (role === "operator" && projects.length > 0)
    refuseField("invalid", "projects", "an operator could make itself another token. Confine a coordinator instead.");
}

export const createAgent: Handler<"createAgent"> = async (
  ctx,
  { name, role, autoApprove = false, factPrefixes = [], effectTargets = [], skills = [], projects = [] },
) => {
  const { taken } = await ctx.load({ taken: agentByName(name) });
  if (taken || name.toLowerCase() === BOARD) {
    refuseField("invalid", "name", `${name} is taken.`, { hint: "Choose another name, or rotate that agent's token." });
  }
  const { token, tokenHash } = mintToken();
  const row: AgentRow = {
    ...{
      name,
      role,
      autoApprove,
      factPrefixes,
      effectTargets,
      skills,
      projects,
      tokenHash,
      rev: 0,
      status: "active",
      createdAt: ctx.now,
    },
    ...{ windowStartedAt: 0, windowMutations: 0, progressAfter: 0, notes: "" },
  };
  const agent = presentAgent(row);
  expectConfinable(agent);
  const draft = ctx.draft();
  draft.log("agent.created", null, { agent });
  await ctx.commit(draft, { agent, token: null }, { writes: insertAgent(row) });
  return { agent, token };
};

export const listAgents: Handler<"listAgents"> = async (ctx, input) => {
  const { found } = await ctx.load({ found: agentPage({ role: input.role, after: input.page }, rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ name }) => name);
  const seen = new Map((await presenceOf(ctx.services)).agents.map(({ name, seenAt }) => [name, seenAt]));
  return {
    agents: rows.map((row) => ({ ...presentAgent(row), lastSeenAt: iso(seen.get(row.name) ?? null) })),
    nextPage,
  };
};

export const whoami: Handler<"whoami"> = async (ctx) => {
  await ctx.load({});
  return { agent: presentAgent(ctx.caller) };
};

/** Changes an agent. Revoking it or giving it another role or other projects also ends its allocations. */
export async function changeAgent(
  ctx: Context,
  name: string,
  event: "agent.updated" | "agent.rotated",
  change: Partial<AgentRow>,
): Promise<Output<"updateAgent">> {
  const loaded = await ctx.load({ agent: agentByName(name), ...family(tasksHeldByName(name)) });
  const before = loaded.agent ?? refuse("not_found", `There is no agent called ${name}.`);
  if (name === ADMIN)
    refuse("forbidden", `${ADMIN} is the secret MUSTER_ADMIN_TOKEN.`, { hint: "Change that secret to rotate it." });
  if (before.status === "revoked") refuse("wrong_status", `${name} is revoked.`, { hint: "Add a new agent." });

  const fields = {
    status: before.status,
    ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined)),
  };
  const agent = presentAgent({ ...before, ...fields });
  expectConfinable(agent);
  const draft = ctx.draft(loaded);
  draft.log(event, null, { agent });
  const unseated = agent.status === "revoked" || agent.role !== before.role || !same(agent.projects, before.projects);
  for (const allocation of draft.liveAllocations()) {
    if (unseated && allocation.agent === name) revoke(draft, allocation);
  }
  return ctx.commit(
    draft,
    { agent },
    {
      requires: [agentUnchanged(before)],
      writes: [updateAgentRow(name, fields)],
      ensures: [unseated ? holdsNothing(name) : undefined],
      news: () => ({ agents: [name] }),
    },
  );
}

export const updateAgent: Handler<"updateAgent"> = (ctx, { name, paused, ...settings }) => {
  const status = paused === undefined ? undefined : paused ? "paused" : "active";
  return changeAgent(ctx, name, "agent.updated", { ...settings, status });
};

export const rotateToken: Handler<"rotateToken"> = async (ctx, { name }) => {
  const { token, tokenHash } = mintToken();
  return { ...(await changeAgent(ctx, name, "agent.rotated", { tokenHash })), token };
};

rotateToken.replay = async (_ctx, stored: Output<"updateAgent">) => ({ ...stored, token: null });

export const revokeAgent: Handler<"revokeAgent"> = (ctx, { name }) =>
  changeAgent(ctx, name, "agent.updated", { status: "revoked", tokenHash: null });
