import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import which from "which";
import { shellLine } from "../shell-words.ts";
import { UserError } from "../user-error.ts";
import { ownPrograms, packageCaches, secretPlaces } from "./places.ts";

/** What one program may touch, beyond a temporary folder of its own and the package caches. It can read the rest. */
export interface Access {
  writable: string[];
  /** Exceptions within `writable`. */
  readOnly?: string[];
  /** Paths that it cannot read, beside the board's secrets and data. */
  hidden?: string[];
  /** Exceptions within what is hidden. */
  readable?: string[];
}

export interface Confined {
  command: string[];
  /** Variables to add to its environment. */
  env: NodeJS.ProcessEnv;
  /** Call it when the program has ended. */
  release: () => Promise<void>;
}

/** The program that the sandbox needs on Linux, and the package that has it. */
const LINUX_PACKAGES = { bwrap: "bubblewrap", rg: "ripgrep" };
const WAY_OUT = "Or pass --no-sandbox, which lets agents and checks read the board's secrets and write anywhere.";

const literal = (paths: string[] = []): { path: string; literal: true }[] =>
  paths.map((path) => ({ path, literal: true }));

/** Wraps a command so that it runs within `access`. The network is left as it is. */
export async function confine(command: string[], access: Access): Promise<Confined> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "muster-run-")));
  const removeScratch = (): Promise<void> =>
    rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  const filesystem = {
    allowWrite: literal([scratch, ...packageCaches(), ...access.writable]),
    denyWrite: literal([...ownPrograms(), ...(access.readOnly ?? [])]),
    denyRead: literal([...secretPlaces(), ...(access.hidden ?? [])]),
    allowRead: literal([...access.writable, ...(access.readable ?? [])]),
  };
  const line = await SandboxManager.wrapWithSandbox(`exec ${shellLine(command)}`, "/bin/sh", { filesystem }).catch(
    async (error: unknown) => {
      await removeScratch();
      throw error;
    },
  );
  return {
    command: ["/bin/sh", "-c", line],
    env: { TMPDIR: scratch, CLAUDE_CODE_TMPDIR: scratch },
    release() {
      SandboxManager.cleanupAfterCommand();
      return removeScratch();
    },
  };
}

function expectPackages(): void {
  const missing = Object.entries(process.platform === "linux" ? LINUX_PACKAGES : {})
    .filter(([program]) => !which.sync(program, { nothrow: true }))
    .map(([, name]) => name);
  if (missing.length === 0) return;
  throw new UserError(
    `Agents and checks run in a sandbox, which needs ${missing.join(" and ")}: \`sudo apt install ${missing.join(" ")}\`, or the same with your package manager. ${WAY_OUT}`,
  );
}

/** Sets the sandbox up, and proves that it runs on this machine. Call it once, before `confine`. */
export async function startSandbox(): Promise<void> {
  expectPackages();
  // With no list of domains the library leaves the network alone, though its type asks for one. Test runners and
  // databases need Unix sockets, so those that lead out of the sandbox are hidden instead.
  SandboxManager.updateConfig({
    network: { allowAllUnixSockets: true, allowLocalBinding: true },
    filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
    allowPty: true,
  } as unknown as SandboxRuntimeConfig);
  const { command, release } = await confine(["true"], { writable: [] });
  const [program = "", ...args] = command;
  try {
    await promisify(execFile)(program, args);
  } catch (error) {
    const cause = (error as { stderr?: string }).stderr?.trim() || "it could not be started";
    throw new UserError(
      `The sandbox does not run on this machine (${cause}). On Linux, bubblewrap needs user namespaces, which a container or AppArmor may deny. ${WAY_OUT}`,
    );
  } finally {
    await release();
  }
}
