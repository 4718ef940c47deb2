import type { Agent } from "../../../worker/protocol/agents.ts";
import { next } from "../../common/terminal/details.ts";
import { badge, relative, spaced } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

export function showAgents(agents: (Agent & { lastSeenAt?: string | null })[]): Line[] {
  if (agents.length === 0) return ["No agents."];
  const rows = agents.map(
    ({ name, role, status, createdAt, autoApprove, effectTargets, factPrefixes, skills, lastSeenAt }) => [
      name,
      role,
      badge(status),
      relative(createdAt),
      lastSeenAt ? relative(lastSeenAt) : null,
      spaced(
        skills.length > 0 && `skills ${skills.join(", ")}`,
        autoApprove && "autoApprove",
        factPrefixes.length > 0 && `facts under ${factPrefixes.join(", ")}`,
        effectTargets.length > 0 && `effects on ${effectTargets.join(", ")}`,
      ) || null,
    ],
  );
  return table(["NAME", "ROLE", "STATUS", "ADDED", "SEEN", "SETTINGS"], rows);
}

export function showAgent({ agent }: { agent: Agent }): Line[] {
  return showAgents([agent]);
}

export function showToken({ agent, token }: { agent: Agent; token: string | null }): Line[] {
  const { name, role } = agent;
  if (token === null) {
    return [
      `The token of ${name} was shown once already.`,
      next(`If it was lost, run \`muster agent rotate ${name}\`.`),
    ];
  }
  return [
    `The token of the ${role} ${name} is shown only this once. Put it in that agent's environment:`,
    `export MUSTER_TOKEN=${token}`,
  ];
}
