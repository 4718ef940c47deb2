import type { Hook } from "../hook.ts";
import { followMove } from "../moves.ts";
import { paragraphs } from "../payload.ts";
import { definitionOf } from "../roles.ts";

/** Gives back the role and the brief, at start and after compaction. */
export async function sessionStart(hook: Hook): Promise<string | undefined> {
  const { memory, identity } = hook;
  memory.set("downUntil", undefined);
  // The agent no longer remembers what it was told.
  memory.set("offered", undefined);
  memory.set("shown", undefined);
  memory.set("mustStop", undefined);
  memory.set("unsaid", undefined);
  // It must read again what it has forgotten, and that is no loop.
  memory.set("calls", undefined);
  const resumed = await hook.unlessDown(() => hook.resume());
  await followMove(hook, true);
  const role = resumed?.agent.role ?? identity.setup?.role;
  const instructions = !identity.supervised && definitionOf(role)?.instructions;
  if (resumed) return paragraphs(instructions, resumed.text);
  const brief = hook.held?.brief.text;
  return paragraphs(
    instructions,
    `The Muster board is not answering.${brief ? " This is its last brief." : ""}`,
    brief,
  );
}
