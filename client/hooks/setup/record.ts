import { join } from "node:path";
import { musterHome } from "../../common/paths.ts";
import { readIfPresent } from "../../common/private-files.ts";
import { UserError } from "../../common/user-error.ts";
import { shortHash } from "../memory.ts";
import type { HookRole } from "../roles.ts";
import type { Applied } from "./edits.ts";

export const TOOLS = ["claude", "codex"] as const;
export type Tool = (typeof TOOLS)[number];

export interface SetupAgent {
  url: string;
  name: string;
  role: HookRole;
  token: string;
  /** Whether setup added the agent, and so should revoke it. */
  created: boolean;
}

/** One tool's setup in one folder. It holds the token, so it lives outside every working tree. */
export interface Setup extends SetupAgent {
  dir: string;
  applied: Applied[];
}

export function setupPath(tool: Tool, dir: string): string {
  return join(musterHome(), "setups", `${tool}-${shortHash(dir)}.json`);
}

export function readSetup(path: string): Setup | undefined {
  const text = readIfPresent(path);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    // The parser's message would quote the token.
    throw new UserError(`${path} is damaged. Delete it, and run \`muster setup\` again.`);
  }
}
