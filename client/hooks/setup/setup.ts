import { rmSync, statSync } from "node:fs";
import { basename, relative, resolve, sep } from "node:path";
import { requireConnection } from "../../common/connect.ts";
import { writePrivate } from "../../common/private-files.ts";
import { UserError } from "../../common/user-error.ts";
import { git, gitList } from "../../git/exec.ts";
import { memoryFolder } from "../memory.ts";
import type { HookRole } from "../roles.ts";
import { findWorkspace, realPath } from "../workspace.ts";
import { chooseAgent, retireAgent } from "./agent.ts";
import { configEdits } from "./config.ts";
import { type Applied, Changes, type Edit } from "./edits.ts";
import { readSetup, type Setup, setupPath, type Tool } from "./record.ts";

export interface SetupResult {
  dir: string;
  agent: { name: string; role: HookRole };
  /** Relative to `dir`. */
  files: string[];
  /** Those of the files that git tracks. They now name paths on this machine. */
  tracked: string[];
  /** An agent that an earlier setup added and that is no longer used. */
  retired?: { name: string; revoked: boolean };
}

function projectDir(given: string | undefined): string {
  if (given === undefined) return findWorkspace(process.cwd()).root;
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) throw new UserError(`${given} is not a folder.`);
  return realPath(resolve(given));
}

function within(dir: string, { path }: Edit): string {
  return relative(dir, path).replaceAll(sep, "/");
}

/** Hides untracked config from git, in this clone only. Otherwise it would be committed with a task's work. */
async function hideFromGit(dir: string, edits: Edit[], label: string): Promise<{ edits: Edit[]; tracked: string[] }> {
  const { root, isRepository } = findWorkspace(dir);
  if (!isRepository) return { edits: [], tracked: [] };
  const tracked = await gitList(dir, ["ls-files", "-z", "--", ...edits.map((edit) => within(dir, edit))]);
  const patterns = edits
    .filter((edit) => !tracked.includes(within(dir, edit)))
    .map((edit) => `/${within(root, edit).replace(/[\\*?[]/g, "\\$&")}\n`);
  const path = resolve(dir, await git(dir, ["rev-parse", "--git-path", "info/exclude"]));
  return { edits: [{ kind: "lines", path, text: `# muster setup ${label}\n${patterns.join("")}` }], tracked };
}

function undone(applied: Applied[] = []): Changes {
  const changes = new Changes();
  for (const edit of applied) changes.revert(edit);
  return changes;
}

async function retire(setup: Setup): Promise<SetupResult["retired"]> {
  rmSync(memoryFolder(setup.url, setup.token), { recursive: true, force: true });
  return setup.created ? { name: setup.name, revoked: await retireAgent(setup) } : undefined;
}

/** Wires a tool to the board in one project, in place of any earlier setup there. */
export async function setUp(
  tool: Tool,
  options: { role: HookRole; name?: string; dir?: string },
): Promise<SetupResult> {
  const dir = projectDir(options.dir);
  const path = resolve(setupPath(tool, dir));
  const earlier = readSetup(path);
  const edits = configEdits(tool, { dir, url: requireConnection().url, role: options.role, setupPath: path });
  const hidden = await hideFromGit(dir, edits, basename(path, ".json"));
  const changes = undone(earlier?.applied);
  const applied = [...edits, ...hidden.edits].map((edit) => changes.apply(edit));

  const agent = await chooseAgent(tool, options, earlier);
  // The record comes first, so that a setup which stops half-way can be undone.
  writePrivate(path, JSON.stringify({ ...agent, dir, applied } satisfies Setup));
  changes.write();
  return {
    dir,
    agent: { name: agent.name, role: agent.role },
    files: edits.map((edit) => within(dir, edit)),
    tracked: hidden.tracked,
    retired: earlier && earlier.token !== agent.token ? await retire(earlier) : undefined,
  };
}

/** Takes out what setup added and leaves the rest, even when the board is down. */
export async function undoSetup(tool: Tool, options: { dir?: string }): Promise<SetupResult> {
  const dir = projectDir(options.dir);
  const path = setupPath(tool, dir);
  const setup = readSetup(path);
  if (!setup) throw new UserError(`There is no setup for ${tool} in ${dir}.`);
  undone(setup.applied).write();
  rmSync(path);
  const files = setup.applied.map((edit) => within(dir, edit));
  return { dir, agent: { name: setup.name, role: setup.role }, files, tracked: [], retired: await retire(setup) };
}
