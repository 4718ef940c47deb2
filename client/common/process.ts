import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createWriteStream, mkdirSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import which from "which";
import { sleep } from "../sdk/time.ts";
import { Transcript } from "./excerpt.ts";
import { isRunning } from "./running.ts";
import { straysOf } from "./strays.ts";
import { UserError } from "./user-error.ts";

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | Readable;
  /** Ends the process group. */
  signal: AbortSignal;
  timeoutSeconds?: number;
  /** A file to which both streams are appended. */
  log: string;
  onStdout?: (chunk: string) => void;
  onStderr?: () => void;
  /** False leaves standard output out of the log and of `output`. */
  keepsStdout?: boolean;
  /** Also ends the descendants that have left the process group. */
  endsStrays?: boolean;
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

/** The file that a program's name stands for. */
export function locate(program: string, { cwd, env }: Pick<ProcessOptions, "cwd" | "env">): string {
  const path = (env.PATH ?? "")
    .split(delimiter)
    .map((folder) => resolve(cwd, folder))
    .join(delimiter);
  const found = which.sync(program.includes("/") ? resolve(cwd, program) : program, { path, nothrow: true });
  if (found) return found;
  const advice = /\s/.test(program) ? " Give the program and its arguments as separate words." : "";
  throw new LaunchError(`Cannot start ${program}: it was not found, or is not executable.${advice}`);
}

/** A negative id stands for a process group. Returns whether there was any such process. */
function send(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}

/** Ends the group, and every process that carries the mark. */
async function endAll(group: number, mark: string | undefined): Promise<void> {
  const findStrays = async (): Promise<number[]> => (mark ? straysOf(group, mark) : []);
  let left = [-group, ...(await findStrays())].filter((id) => send(id, "SIGTERM"));
  if (left.length === 0) return;
  for (let waited = 0; waited < TERM_GRACE_MS && left.length > 0; waited += POLL_MS) {
    await sleep(POLL_MS);
    left = left.filter((id) => (id < 0 ? send(id, 0) : isRunning(id)));
  }
  // One that was ending may have started another.
  for (const id of [...left, ...(await findStrays())]) send(id, "SIGKILL");
}

/** SIGTERM comes first, so that a harness can end its own children where there is no /proc to find them by. */
const WATCHER = `read -r _ && exit
kill -s TERM -- "-$1"; sleep 1; kill -s KILL -- "-$1"
[ -z "$2" ] || for found in $(grep -lsF "$2" /proc/[0-9]*/environ); do found=\${found%/*}; kill -s KILL "\${found##*/}"; done`;

/** Ends them all if this process dies first, even by SIGKILL: the watcher's input then closes. Returns its dismissal. */
function watchOver(pid: number, mark = ""): () => Promise<unknown> {
  const watcher = spawn("/bin/sh", ["-c", WATCHER, "muster-watcher", String(pid), mark], {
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
      if (stream === child.stdout) options.onStdout?.(chunk);
      else options.onStderr?.();
      if (stream === child.stdout && options.keepsStdout === false) return;
      transcript.add(chunk);
      chars += chunk.length;
      if (chars <= LOGGED_CHARS) log.write(chunk);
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
  const mark = options.endsStrays ? randomUUID() : undefined;
  const child = spawn("/bin/sh", words, {
    cwd,
    env: { ...env, MUSTER_RUN_ID: mark },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const dismissWatcher = watchOver(child.pid, mark);
  const readOutput = listen(child, program, options);
  (child.stdio[3] as Writable).on("error", () => {}).end("\n");
  child.stdin.on("error", () => {});
  if (typeof options.input === "object") options.input.pipe(child.stdin);
  else child.stdin.end(options.input);

  const over = new AbortController();
  const exited = once(child, "exit").finally(() => over.abort());
  const interruption = AbortSignal.any([signal, over.signal]);
  await sleep(timeoutSeconds === undefined ? 2 ** 31 - 1 : timeoutSeconds * 1000, interruption);
  const timedOut = !interruption.aborted;
  const finished = over.signal.aborted;
  await endAll(child.pid, mark);
  const [code, killedBy] = await exited;
  await dismissWatcher();

  const ended = killedBy ? `was ended by ${killedBy}` : `exited with code ${code}`;
  const how = timedOut ? `was stopped at its time limit of ${timeoutSeconds} s` : ended;
  return { ok: finished && code === 0, how, output: await readOutput() };
}
