import type { Role } from "../../../worker/protocol/agents.ts";
import { isRefusal, isTurnedAway } from "../../sdk/errors.ts";
import { nextPart } from "../answer.ts";
import { turnedAwayAdvice } from "../board.ts";
import { matchCommand } from "../guards/commands.ts";
import { guardEdit } from "../guards/edits.ts";
import { guardSubmit } from "../guards/submit.ts";
import { ASK_TOOLS, editedPaths, SUBMIT_TOOL, shellCommand } from "../guards/tools.ts";
import { heartbeatIfDue } from "../heartbeat.ts";
import type { Hook } from "../hook.ts";
import { enforceStop, watchForLoops } from "../loops.ts";
import { followMove } from "../moves.ts";
import { paragraphs } from "../payload.ts";
import { definitionOf } from "../roles.ts";

async function readPolicy({ board, memory }: Hook): Promise<void> {
  const { deniedCommands, mutationsPerStep } = (await board.getPolicy()).policy;
  memory.set("policy", { deniedCommands, mutationsPerStep });
}

function knownRole({ memory, identity }: Hook): Role | undefined {
  return memory.get("standing")?.role ?? identity.setup?.role;
}

async function judgeQuestion(hook: Hook): Promise<string | undefined> {
  await hook.unlessDown(() => hook.resume());
  const role = knownRole(hook);
  if (definitionOf(role)?.mayAsk !== false) return undefined;
  return `A ${role} never asks the human. Decide for yourself, or call escalate with a question.`;
}

async function judgeCommand(hook: Hook, command: string): Promise<string | undefined> {
  if (hook.identity.setup && matchCommand(["muster", "npm run muster", "node *muster.js"], command))
    return "Use the muster tools instead. This shell does not have your token, so the command would act as someone else.";
  await hook.unlessDown(() => readPolicy(hook));
  const denied = matchCommand(hook.memory.get("policy")?.deniedCommands ?? [], command);
  if (denied) return `The board's deniedCommands holds "${denied}". Do without it, or escalate: do not work around it.`;
  return matchCommand(["muster submit"], command) && hook.unlessDown(() => guardSubmit(hook));
}

async function judgeEdit(hook: Hook, paths: string[]): Promise<string | undefined> {
  const answered = await hook.unlessDown(() => Promise.all([hook.resume(), readPolicy(hook)]));
  const role = knownRole(hook);
  if (definitionOf(role)?.mayEdit === false) return `A ${role} may not edit. Leave changes to a worker.`;
  // While the board is down the agent can neither claim nor re-read, so it is not told to.
  const stuck = !answered && (!hook.held || hook.held.brief.rereadRequired);
  return role === "worker" && !stuck ? guardEdit(hook, paths) : undefined;
}

async function judge(hook: Hook): Promise<string | undefined> {
  const { payload } = hook;
  if (ASK_TOOLS.includes(payload.tool)) return judgeQuestion(hook);
  if (payload.tool === SUBMIT_TOOL) return hook.unlessDown(() => guardSubmit(hook));
  const [command, paths] = [shellCommand(payload), editedPaths(payload)];
  return (command && (await judgeCommand(hook, command))) || (paths && judgeEdit(hook, paths));
}

/** Says why a tool call is denied, if it is. It also renews the lease, since the call may be long, or fail. */
export async function preToolUse(hook: Hook): Promise<string | undefined> {
  try {
    const order = enforceStop(hook);
    if (order) return order;
    const unread = nextPart(hook);
    if (unread) return `Read this first, and then make the call again. ${unread}`;
    const denial = await judge(hook);
    // A fault in counting the call must not lift its denial.
    if (denial) return paragraphs(denial, await watchForLoops(hook, denial).catch(() => undefined));
    await followMove(hook, true);
    await hook.unlessDown(() => heartbeatIfDue(hook));
    return undefined;
  } catch (error) {
    if (isTurnedAway(error)) return turnedAwayAdvice(error);
    // Revoking an agent must not be what frees it from the guards.
    if (!isRefusal(error, "unauthenticated")) throw error;
    return "The Muster board no longer knows your token. Stop, and tell the user to run `muster setup` again.";
  }
}
