import type { Hook } from "../hook.ts";
import { paragraphs } from "../payload.ts";
import { definitionOf } from "../roles.ts";

/** Gives back the role and the brief, at start and after compaction. */
export async function sessionStart(hook: Hook): Promise<string | undefined> {
  const { memory, identity } = hook;
  memory.set("downUntil", undefined);
  // The agent no longer remembers what it was told.
  memory.set("offered", undefined);
  memory.set("shown", undefined);
  const resumed = await hook.unlessDown(() => hook.resume());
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
