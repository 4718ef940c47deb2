import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, createWriteStream, mkdirSync, statSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";
import type { Writable } from "node:stream";
import { sleep } from "../sdk/time.ts";
import { Transcript } from "./excerpt.ts";
import { UserError } from "./user-error.ts";

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  /** Ends the process group. */
  signal: AbortSignal;
  timeoutSeconds?: number;
  /** A file to which both streams are appended. */
  log: string;
  onStdout?: (chunk: string) => void;
}

export interface Exit {
  ok: boolean;
  /** Such as "exited with code 1". */
  how: string;
  /** The start and the end of both streams. */
  output: string;
}

/** The program could not be started at all, which no waiting mends. */
export class LaunchError extends UserError {}

const TERM_GRACE_MS = 5_000;
const POLL_MS = 20;
/** A process that left the group may hold the pipes open for ever. */
const PIPE_GRACE_MS = 2_000;
const LOGGED_CHARS = 20_000_000;

/** Holds the program back until its watcher is in place. The words are the shell's arguments, and never its script. */
const GATE = 'read -r _ <&3 && exec "$@" 3<&-';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that a program's name stands for. */
export function locate(program: string, { cwd, env }: Pick<ProcessOptions, "cwd" | "env">): string {
  const folders = program.includes("/") ? [""] : (env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
  if (found) return found;
  const advice = /\s/.test(program) ? " Give the program and its arguments as separate words." : "";
  throw new LaunchError(`Cannot start ${program}: it was not found, or is not executable.${advice}`);
}

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

async function endGroup(pid: number): Promise<void> {
  if (!signalGroup(pid, "SIGTERM")) return;
  for (let waited = 0; waited < TERM_GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (!signalGroup(pid, 0)) return;
  }
  signalGroup(pid, "SIGKILL");
}

/** Kills the group if this process dies first, even by SIGKILL: the watcher's input then closes. Returns its dismissal. */
function watchOver(pid: number): () => Promise<unknown> {
  const script = 'read -r _ || kill -s KILL -- "-$1"';
  const watcher = spawn("/bin/sh", ["-c", script, "muster-watcher", String(pid)], {
    detached: true,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  const gone = once(watcher, "exit").catch(() => undefined);
  watcher.stdin.on("error", () => {});
  return () => {
    watcher.stdin.end("\n");
    return gone;
  };
}

/** Returns the function that stops listening and gives the output. */
function listen(child: ChildProcess, program: string, options: ProcessOptions): () => Promise<string> {
  mkdirSync(dirname(options.log), { recursive: true, mode: 0o700 });
  const log = createWriteStream(options.log, { flags: "a", mode: 0o600 }).on("error", () => {});
  log.write(`\n--- ${new Date().toISOString()} ${program}\n`);
  const transcript = new Transcript();
  let chars = 0;
  const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      transcript.add(chunk);
      chars += chunk.length;
      if (chars <= LOGGED_CHARS) log.write(chunk);
      if (stream === child.stdout) options.onStdout?.(chunk);
    });
  }
  const closed = new AbortController();
  child.on("close", () => closed.abort());
  return async () => {
    await sleep(PIPE_GRACE_MS, closed.signal);
    for (const stream of streams) stream.destroy();
    await new Promise((ended) => log.end(ended));
    return transcript.text;
  };
}

/** Runs a program in a process group of its own. Nothing of that group outlives the call. */
export async function runProcess([program = "", ...args]: string[], options: ProcessOptions): Promise<Exit> {
  const { cwd, env, signal, timeoutSeconds } = options;
  if (signal.aborted) return { ok: false, how: "was not started", output: "" };
  const words = ["-c", GATE, "muster", locate(program, options), ...args];
  const child = spawn("/bin/sh", words, { cwd, env, detached: true, stdio: ["pipe", "pipe", "pipe", "pipe"] });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const dismissWatcher = watchOver(child.pid);
  const readOutput = listen(child, program, options);
  (child.stdio[3] as Writable).on("error", () => {}).end("\n");
  child.stdin.on("error", () => {}).end(options.input);

  const over = new AbortController();
  const exited = once(child, "exit").finally(() => over.abort());
  const interruption = AbortSignal.any([signal, over.signal]);
  await sleep(timeoutSeconds === undefined ? 2 ** 31 - 1 : timeoutSeconds * 1000, interruption);
  const timedOut = !interruption.aborted;
  const finished = over.signal.aborted;
  await endGroup(child.pid);
  const [code, killedBy] = await exited;
  await dismissWatcher();

  const ended = killedBy ? `was ended by ${killedBy}` : `exited with code ${code}`;
  const how = timedOut ? `was stopped at its time limit of ${timeoutSeconds} s` : ended;
  return { ok: finished && code === 0, how, output: await readOutput() };
}
