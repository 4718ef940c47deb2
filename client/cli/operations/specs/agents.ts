import { showAgent, showAgents, showToken } from "../../views/agents.ts";
import type { Specs } from "../spec.ts";

const name = { about: "The agent's name." };

export const agentSpecs: Specs = {
  createAgent: {
    words: "agent add",
    examples: ["muster agent add w1 --role worker", "muster agent add ci --role reporter --fact-prefix ci/"],
    positionals: ["name"],
    fields: { name },
    show: showToken,
  },
  listAgents: {
    words: "agents",
    examples: ["muster agents --role worker"],
    variants: [{ words: "agent list", examples: ["muster agent list"] }],
    show: ({ agents }) => showAgents(agents),
  },
  whoami: { examples: ["muster whoami"], show: showAgent },
  updateAgent: {
    words: "agent set",
    examples: ["muster agent set w1 --auto-approve", "muster agent set w1 --no-auto-approve"],
    fields: { name, paused: { about: "Stop its claims, effects and decisions." } },
    clears: true,
    variants: [
      {
        words: "agent pause",
        summary: "Stop an agent's claims, effects and decisions.",
        examples: ["muster agent pause w1"],
        fixed: { paused: true },
      },
      {
        words: "agent unpause",
        summary: "Let a paused agent claim again.",
        examples: ["muster agent unpause w1"],
        fixed: { paused: false },
      },
    ],
    show: showAgent,
  },
  rotateToken: { words: "agent rotate", examples: ["muster agent rotate w1"], fields: { name }, show: showToken },
  revokeAgent: { words: "agent revoke", examples: ["muster agent revoke w1"], fields: { name }, show: showAgent },
};
