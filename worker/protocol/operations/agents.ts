import * as z from "zod";
import { agent, role } from "../agents.ts";
import { key, name, nextPage, paging, project, skills, time } from "../common.ts";
import { targets } from "../effects.ts";
import type { Operation } from "../operation.ts";
import { OPERATORS, OVERSEERS, READERS } from "../operation.ts";

const settings = {
  projects: z.array(project).max(50).optional().describe("Confine its token to these; empty for the whole board."),
  skills: skills.optional().describe("What it can do. A task that requires a skill goes only to an agent with it."),
  autoApprove: z.boolean().optional().describe("Admit this worker's proposals without approval."),
  effectTargets: targets.optional().describe("The targets whose effects a reporter may settle."),
  factPrefixes: z.array(key).max(100).optional().describe("The fact keys that a reporter may write."),
};
const lastSeenAt = time.nullable().describe("Its last request, to within a few minutes; null if none is known.");
const named = z.strictObject({ name });
const withAgent = z.object({ agent });
const withToken = withAgent.extend({
  token: z.string().nullable().describe("Shown once: null when an Idempotency-Key is replayed."),
});

export const agentOperations = {
  createAgent: {
    method: "POST",
    path: "/v1/agents",
    summary: "Add an agent and get its token.",
    roles: OPERATORS,
    mcp: false, // The token would end up in a transcript.
    input: named.extend({ role, ...settings }),
    output: withToken,
  },
  listAgents: {
    method: "GET",
    path: "/v1/agents",
    summary: "List agents by name.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ role: role.optional(), ...paging }),
    output: z.object({ agents: z.array(agent.extend({ lastSeenAt })), nextPage }),
  },
  whoami: {
    method: "GET",
    path: "/v1/me",
    summary: "Show the agent that this token belongs to.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({}),
    output: withAgent,
  },
  updateAgent: {
    method: "PATCH",
    path: "/v1/agents/{name}",
    summary: "Pause or unpause an agent, or change its role or settings. A new role ends its allocations.",
    roles: OPERATORS,
    input: named.extend({ paused: z.boolean().optional(), role: role.optional(), ...settings }),
    output: withAgent,
  },
  rotateToken: {
    method: "POST",
    path: "/v1/agents/{name}/rotate",
    summary: "Replace an agent's token. Its allocations go on under the new one.",
    roles: OPERATORS,
    mcp: false, // The token would end up in a transcript.
    input: named,
    output: withToken,
  },
  revokeAgent: {
    method: "POST",
    path: "/v1/agents/{name}/revoke",
    summary: "Revoke an agent's token for good and end its allocations.",
    roles: OPERATORS,
    input: named,
    output: withAgent,
  },
} satisfies Record<string, Operation>;
