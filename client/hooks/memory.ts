import { join } from "node:path";
import type { Role } from "../../worker/protocol/agents.ts";
import type { Allocation } from "../../worker/protocol/allocations.ts";
import type { Brief } from "../../worker/protocol/brief.ts";
import type { Policy } from "../../worker/protocol/policy.ts";
import { musterHome } from "../common/paths.ts";
import { readIfPresent, writePrivate } from "../common/private-files.ts";
import type { CallHistory } from "../sdk/repeats.ts";

export interface HeldTask {
  allocation: Allocation;
  brief: Brief;
}

/** What one hook call leaves for the next. Losing any of it costs at most a request or a repeated notice. */
interface Remembered {
  /** The board's last word, on which the guards fall back while it is down. */
  standing: { role: Role; holdings: HeldTask[] };
  policy: Pick<Policy, "deniedCommands" | "mutationsPerStep">;
  /** The allocation last held, until Stop has dealt with its end. */
  lastHeld: number;
  /** The paths edited since the last step. */
  edited: { step: string; paths: string[] };
  /** The worktree in which changes are measured, and the tree last reported from each one that the agent has left. */
  measured: { allocationId: number; root: string; starts: Record<string, string> };
  /** The tool calls of the run, by allocation and subagent. */
  calls: Record<string, CallHistory>;
  subagentCalls: Record<string, CallHistory>;
  /** Why the agent must end its turn, once its loop has cost it the task. */
  mustStop: string;
  /** The rest of a brief that was too long for one answer. */
  unsaid: string;
  /** Stop has asked whether the agent waits for a background command, and it has used no tool since. */
  askedIfWaiting: boolean;
  pulseDueAt: number;
  /** What a heartbeat found, until the agent is told. */
  news: { notice?: string; unread: number };
  /** While the board is timing out, tool calls do not wait for it. */
  downUntil: number;
  /** How often Stop has asked for this allocation's verdict. */
  reminders: { allocationId: number; count: number };
  /** The unhandled messages that the agent has been shown. */
  shown: number[];
  /** The attention items that a coordinator has been shown. */
  offered: string[];
}

/** FNV-1a. It only has to tell folders apart, and node:crypto is slow to load. */
export function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, "0");
}

export function memoryFolder(url: string, token: string): string {
  return join(musterHome(), "hooks", shortHash(`${url} ${token}`));
}

/** One file for each item, so that hooks which run at once do not undo each other's writes. */
export class Memory {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get<Name extends keyof Remembered>(name: Name): Remembered[Name] | undefined {
    try {
      return JSON.parse(readIfPresent(join(this.#folder, name)) ?? "null") ?? undefined;
    } catch {
      return undefined;
    }
  }

  set<Name extends keyof Remembered>(name: Name, value: Remembered[Name] | undefined): void {
    const path = join(this.#folder, name);
    const text = JSON.stringify(value ?? null);
    if (text !== (readIfPresent(path) ?? "null")) writePrivate(path, text);
  }
}
