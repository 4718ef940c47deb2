import { basename } from "node:path";
import { findConnection } from "../common/connection.ts";
import { UserError } from "../common/user-error.ts";
import type { HookRole } from "./roles.ts";
import { readSetup } from "./setup/record.ts";

/** Whom a hook speaks for. */
export interface Identity {
  url: string;
  token: string | undefined;
  /** Set for the agent that `muster setup` chose. Its role is known without the board, and its shell has no token. */
  setup?: { role: HookRole; dir: string };
  /** Whether `muster run` or `muster verify` started the agent. They then hold the lease and record the steps. */
  supervised: boolean;
  /** Whether the tool is known to be Claude Code. */
  isClaude: boolean;
}

/** A setup wins over `MUSTER_TOKEN`, which in a user's shell may be an operator's. Only a runner overrules it. */
export function findIdentity(setupPath: string | undefined): Identity {
  const supervised = process.env.MUSTER_RUN === "1";
  if (supervised || setupPath === undefined) {
    const { url, token, tokenFrom } = findConnection();
    // Claude Code sets this for its hooks.
    const isClaude = Boolean(process.env.CLAUDE_PROJECT_DIR);
    return { url, token: supervised && tokenFrom !== "MUSTER_TOKEN" ? undefined : token, supervised, isClaude };
  }
  const setup = readSetup(setupPath);
  if (!setup) throw new UserError(`${setupPath} is missing. Run \`muster setup\` again.`);
  return { url: setup.url, token: setup.token, setup, supervised, isClaude: basename(setupPath).startsWith("claude-") };
}
