import { join } from "node:path";
import { withhold } from "../common/environment.ts";
import { tryLock, type Unlock } from "../common/locks.ts";
import { readIfPresent, writePrivate } from "../common/private-files.ts";
import { UserError } from "../common/user-error.ts";
import { type Client, createClient, isRefusal } from "../sdk/index.ts";
import { agentsFolder } from "./folders.ts";
import type { RunnerOptions, RunnerRole } from "./options.ts";
import { isOnFreshDisk, unusedAgents } from "./reusable-agents.ts";

/** An agent that this process alone acts as, until it calls `unlock`. */
export interface AgentIdentity {
  name: string;
  token: string;
  unlock: Unlock;
}

const NAMES_TRIED = 1_000;

function lockName(url: string, name: string): Unlock | undefined {
  return tryLock(join(agentsFolder(url), `${name}.lock`));
}

async function stillWorks(url: string, token: string, role: RunnerRole): Promise<boolean> {
  try {
    return (await createClient({ url, token }).whoami()).agent.role === role;
  } catch (error) {
    if (isRefusal(error, "unauthenticated")) return false;
    throw error;
  }
}

/** The token of the agent of this name, if a runner here made it before or can make it now. */
async function tokenFor(
  operator: Client,
  url: string,
  agent: { name: string; role: RunnerRole; projects?: string[] },
  reuse: boolean,
): Promise<string | undefined> {
  const { name, role } = agent;
  const path = join(agentsFolder(url), `${name}.token`);
  const saved = readIfPresent(path);
  if (saved && (await stillWorks(url, saved, role))) return saved;
  try {
    // A reply that had to be sent again carries no token.
    const made = reuse ? null : (await operator.createAgent(agent)).token;
    const token = made ?? (await operator.rotateToken({ name })).token;
    if (token) writePrivate(path, token);
    return token ?? undefined;
  } catch (error) {
    if (isRefusal(error, "invalid") && error.problem.field === "name") return undefined;
    throw error;
  }
}

/** Takes the first free names of PREFIX-1, PREFIX-2 and so on, so that a restart comes back as the same agents. */
async function createIdentities(
  operator: Client,
  url: string,
  role: RunnerRole,
  options: RunnerOptions,
): Promise<AgentIdentity[]> {
  const identities: AgentIdentity[] = [];
  const { project } = options;
  const fresh = isOnFreshDisk(options);
  const prefix = options.name ?? [project?.slice(0, 40), fresh && "ci", role].filter(Boolean).join("-");
  const unused = fresh ? await unusedAgents(operator, { role, project }) : undefined;
  for (let number = 1; number <= NAMES_TRIED; number += 1) {
    const name = `${prefix}-${number}`;
    const unlock = lockName(url, name);
    const agent = { name, role, projects: project ? [project] : undefined };
    const token = unlock && (await tokenFor(operator, url, agent, unused?.has(name) === true));
    withhold(token);
    if (unlock && token) identities.push({ name, token, unlock });
    else unlock?.();
    if (identities.length === options.jobs) return identities;
  }
  throw new UserError(`Every name up to ${prefix}-${NAMES_TRIED} is taken. Pass another --name.`);
}

/** The role that this token and these options run as. */
export function chooseRole(own: { name: string; role: string }, options: RunnerOptions): RunnerRole {
  if (own.role === "operator") return options.role ?? "worker";
  const role = (["worker", "verifier", "coordinator"] as const).find((runnable) => runnable === own.role);
  if (!role || role !== (options.role ?? role)) {
    const needed = options.role ?? "worker";
    throw new UserError(
      `The token is that of ${own.name}, whose role is ${own.role}. Use a ${needed}'s or an operator's.`,
    );
  }
  if (options.jobs > 1 || options.name)
    throw new UserError("--jobs and --name make agents, which needs an operator's token.");
  return role;
}

/** One agent for each job: the token's own, or new ones when it is an operator's. */
export async function acquireIdentities(
  { url, token, agent }: { url: string; token: string; agent: { name: string; role: string } },
  role: RunnerRole,
  options: RunnerOptions,
): Promise<AgentIdentity[]> {
  if (agent.role === "operator") return createIdentities(createClient({ url, token }), url, role, options);
  const unlock = lockName(url, agent.name);
  if (!unlock) throw new UserError(`Another runner on this machine is ${agent.name}. Give each its own token.`);
  return [{ name: agent.name, token, unlock }];
}
