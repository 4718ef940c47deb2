import { randomBytes } from "node:crypto";
import { connect, requireConnection } from "../../common/connect.ts";
import { UserError } from "../../common/user-error.ts";
import { createClient, isRefusal } from "../../sdk/index.ts";
import type { HookRole } from "../roles.ts";
import type { SetupAgent, Tool } from "./record.ts";

async function stillServes({ url, token }: SetupAgent, role: HookRole): Promise<boolean> {
  try {
    return (await createClient({ url, token }).whoami()).agent.role === role;
  } catch (error) {
    if (isRefusal(error, "unauthenticated")) return false;
    throw error;
  }
}

/** The caller's own agent if it has the role. An operator gets the earlier setup's agent again, or a new one. */
export async function chooseAgent(
  tool: Tool,
  { role, name }: { role: HookRole; name?: string },
  earlier: SetupAgent | undefined,
): Promise<SetupAgent> {
  const { url, token } = requireConnection();
  const board = connect();
  const { agent: caller } = await board.whoami();
  if (caller.role === role && (name ?? caller.name) === caller.name)
    return { url, token, role, name: caller.name, created: earlier?.token === token && earlier.created };
  if (caller.role !== "operator") {
    throw new UserError(
      `This token belongs to the ${caller.role} ${caller.name}. Use an operator's token, or that of ${name ?? `a ${role}`}.`,
    );
  }
  if (earlier?.url === url && (name ?? earlier.name) === earlier.name && (await stillServes(earlier, role)))
    return { url, token: earlier.token, role, name: earlier.name, created: earlier.created };
  const made = await board.createAgent({ name: name ?? `${tool}-${role}-${randomBytes(2).toString("hex")}`, role });
  if (!made.token) throw new UserError(`The token of ${made.agent.name} was lost on the way. Run setup again.`);
  return { url, token: made.token, role, name: made.agent.name, created: true };
}

/** Revokes an agent that setup added, which also frees its task. Returns whether that could be done. */
export async function retireAgent({ url, name }: SetupAgent): Promise<boolean> {
  try {
    if (requireConnection().url !== url) return false;
    await connect({ retries: 0 }).revokeAgent({ name });
    return true;
  } catch {
    return false;
  }
}
