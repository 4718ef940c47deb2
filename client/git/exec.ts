import { spawn } from "node:child_process";
import { cleanEnvironment } from "../common/environment.ts";
import { UserError } from "../common/user-error.ts";
import { guards } from "./guard.ts";

export interface GitOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Of the input and the output. `latin1` keeps every byte, for names and files that may not be UTF-8. */
  encoding?: "utf8" | "latin1";
}

export interface GitResult {
  ok: boolean;
  code: number | null;
  stdout: string;
  stderr: string;
}

export class GitError extends UserError {}

// A repository's hooks may be files that an agent has just written, and may wait for a terminal.
const QUIET = ["-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false"];
// Jobs that share a checkout write some of the same refs.
const PATIENT = ["-c", "core.filesRefLockTimeout=10000"];

/** Runs git with no shell, and reports a failing exit instead of throwing. */
export function tryGit(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const { encoding = "utf8" } = options;
    const guard = guards.get(dir);
    const fixed = { GIT_TERMINAL_PROMPT: "0", GIT_LITERAL_PATHSPECS: "1" };
    const env = { ...cleanEnvironment(), ...fixed, ...guard?.env, ...options.env };
    // Its own process group keeps a Ctrl-C from cutting git off half-way.
    const child = spawn("git", ["-C", dir, ...QUIET, ...PATIENT, ...(guard?.config ?? []), ...args], {
      env,
      detached: process.platform !== "win32",
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding(stream === "stdout" ? encoding : "utf8").on("data", (chunk: string) => {
        output[stream] += chunk;
      });
    }
    child.on("error", (error) => reject(new GitError(`Cannot run git: ${error.message}`)));
    child.on("close", (code) => resolve({ ok: code === 0, code, ...output }));
    child.stdin.on("error", () => {}).end(options.input ?? "", encoding);
  });
}

/** Runs git and returns its output, less the last newline. */
export async function git(dir: string, args: string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(dir, args, options);
  if (!ok) throw new GitError(`git ${args[0]} failed in ${dir}: ${(stderr || stdout).trim()}`);
  return stdout.replace(/\n$/, "");
}

/** The items that a git command prints with `-z`. */
export async function gitList(dir: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await git(dir, args, options)).split("\0").filter(Boolean);
}

/** The full id that a revision names, if it names one. */
export async function resolveRevision(dir: string, revision: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(dir, ["rev-parse", "--verify", "--quiet", "--end-of-options", revision]);
  return ok ? stdout.trim() : undefined;
}

/** The top of the working tree that holds `dir`, if one does. */
export async function findRoot(dir: string): Promise<string | undefined> {
  const { ok, stdout, stderr } = await tryGit(dir, ["rev-parse", "--show-toplevel"]);
  // The setting's name is the one part of the refusal that is the same in every language.
  const remedy = /git config .*safe\.directory.*/.exec(stderr)?.[0];
  if (remedy) {
    const refusal = `Git refuses the repository at ${dir} for "dubious ownership": another user owns it.`;
    throw new GitError(`${refusal} Run Muster as that user, or trust the repository with: ${remedy}`);
  }
  return ok ? stdout.replace(/\n$/, "") : undefined;
}

export async function isAncestor(dir: string, ancestor: string, commit: string): Promise<boolean> {
  return (await tryGit(dir, ["merge-base", "--is-ancestor", ancestor, commit])).ok;
}
