import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { locate } from "../common/process.ts";
import { type Access, confine, startSandbox } from "../common/sandbox/sandbox.ts";
import { checkoutAround } from "../git/guard.ts";
import type { Harness } from "../harnesses/harness.ts";
import type { Confine, Launch } from "../harnesses/run.ts";
import type { RunnerContext } from "./slot.ts";

const CONFIG_NAME = "muster.yaml";

/** Only what exists can be opened up, or kept from being written. A path that ends in a slash is a folder. */
function ensure(path: string): string {
  if (existsSync(path)) return path;
  mkdirSync(path.endsWith("/") ? path : dirname(path), { recursive: true, mode: 0o700 });
  if (!path.endsWith("/")) writeFileSync(path, path.endsWith(".json") ? "{}\n" : "", { mode: 0o600, flag: "a" });
  return path;
}

/** What a program may write where it runs. Only a role that was told to work in the user's checkout gets that. */
function placeOfWork({ role, options, repository }: RunnerContext, cwd: string): Access {
  const own = checkoutAround(cwd);
  if (own) return { writable: [own] };
  if (role === "coordinator") return { writable: [] };
  const root = repository?.root ?? options.repo;
  const kept = [join(root, ".git"), join(root, CONFIG_NAME), join(options.repo, CONFIG_NAME)];
  return { writable: [root], readOnly: kept.filter(existsSync) };
}

/** A reviewer that mended the work would pass something other than what lands. An operator's script may need to build. */
function onlyReads({ role }: RunnerContext, harness: Harness | undefined): boolean {
  return harness !== undefined && (harness.readOnly || (role === "verifier" && !harness.unknown));
}

function accessFor(context: RunnerContext, { cwd, env, writes, keeps = [] }: Launch, harness?: Harness): Access {
  const place = placeOfWork(context, cwd);
  const { writable, readOnly = [] } = onlyReads(context, harness) ? { writable: [] } : place;
  const folders = [...writes, ...(context.options.allowWrite ?? []), ...(env.MUSTER_HOME ? [env.MUSTER_HOME] : [])];
  return {
    writable: [...writable, ...folders.map((folder) => (existsSync(folder) ? folder : ensure(join(folder, "/"))))],
    readOnly: [...readOnly, ...keeps.map(ensure)],
    hidden: context.repository?.hidden?.filter(existsSync),
    readable: [...place.writable, join(context.folder, "bin")],
  };
}

/** How a role's programs are put in the sandbox, unless it is off. */
export function confinementOf(context: RunnerContext, harness?: Harness): Confine | undefined {
  if (!context.options.sandbox) return undefined;
  return async (launch) => {
    // A missing program is named here. Inside the sandbox it would look like any other failure.
    const [program = "", ...args] = launch.command;
    const confined = await confine([locate(program, launch), ...args], accessFor(context, launch, harness));
    return { ...confined, env: { ...launch.env, ...confined.env } };
  };
}

/** Stops at the start where a role needs a sandbox and the machine has none. */
export async function expectSandbox(roles: RunnerContext[]): Promise<void> {
  const confined = roles.filter(({ options }) => options.sandbox);
  if (confined.length === 0) return;
  await startSandbox();
  // The library guards dotfiles in this process's folder, where it is writable, by leaving empty ones there.
  const inPlace = confined.find(({ options }) => !options.worktree || options.checkout === false);
  if (inPlace) process.chdir(join(inPlace.folder, "bin"));
}
