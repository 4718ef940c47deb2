import { PassThrough } from "node:stream";
import { excerpt, lastLine } from "../common/excerpt.ts";
import { type Exit, runProcess } from "../common/process.ts";
import { sleep } from "../sdk/time.ts";
import type { Conversation, Ending, Harness, RunEvent, RunRequest } from "./harness.ts";
import { failure, tellsOfLimit } from "./limits.ts";

/** A process that is about to start. */
export interface Launch {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** What it must be able to write besides `cwd`. */
  writes: string[];
  /** What it must not change within those. */
  keeps?: string[];
}

/** Wraps a launch in a sandbox. `release` is called when the process has gone. */
export type Confine = (launch: Launch) => Promise<Pick<Launch, "command" | "env"> & { release?: () => unknown }>;

export interface HarnessRunOptions extends Omit<RunRequest, "sandboxed"> {
  env: NodeJS.ProcessEnv;
  log: string;
  /** Interrupts the run, and ends its processes. */
  signal: AbortSignal;
  timeoutSeconds?: number;
  /** How long a process may stay, silent, after its result. */
  lingerSeconds: number;
  /** With this, the harness's own sandbox is turned off. */
  confine?: Confine;
  onEvent: (event: RunEvent) => void;
  /** Called for any output at all. */
  onOutput?: () => void;
}

/** With `--verbose`, Claude Code prints a whole session as one line. */
const LONGEST_LINE = 64_000_000;
/** How long an interrupted harness has to say what it spent. */
const INTERRUPT_MS = 3_000;
/** A message that reached the harness as its turn ended starts another turn, which needs the input open. */
const SETTLE_MS = 250;
/** A harness that has given its result has nothing left to do, where a script may have. */
const PROTOCOL_LINGER_SECONDS = 10;
const LAST_LINES = 20;
const CAUSE_CHARS = 300;

/** One run of a harness. Every harness process is started here. */
export class HarnessRun {
  /** Resolves when all of its processes have gone. */
  readonly done: Promise<Ending>;
  readonly #harness: Harness;
  readonly #options: HarnessRunOptions;
  readonly #input = new PassThrough();
  readonly #kill = new AbortController();
  #conversation: Conversation | undefined;
  #ending: Ending | undefined;
  #afterEnding: NodeJS.Timeout[] = [];
  #interrupted = false;
  #line = "";

  constructor(harness: Harness, options: HarnessRunOptions) {
    this.#harness = harness;
    this.#options = options;
    this.done = this.#run();
  }

  /** Whether the model is still at work. */
  get working(): boolean {
    return this.#ending === undefined && !this.#interrupted && !this.#kill.signal.aborted;
  }

  get steerable(): boolean {
    return this.#harness.speaksProtocol;
  }

  /** Puts a message before the model. Resolves to false if the harness cannot, or the run is over. */
  async steer(text: string): Promise<boolean> {
    const steered = this.working && this.#conversation?.steer?.(text);
    const arrived = await Promise.race([steered ?? false, this.done.then(() => false)]).catch(() => false);
    if (arrived) this.#take({ type: "steered", text });
    return arrived;
  }

  /** Asks the harness to stop and to say what it has spent, and then ends its processes. */
  interrupt(): void {
    if (this.#interrupted) return;
    const asks = this.working && this.#conversation?.interrupt;
    this.#interrupted = true;
    if (asks) asks();
    void sleep(asks ? INTERRUPT_MS : 0, this.#kill.signal).then(() => this.#kill.abort());
  }

  async #run(): Promise<Ending> {
    const { prompt, cwd, resume, env, log, signal, timeoutSeconds, confine } = this.#options;
    const request = { prompt, cwd, resume, sandboxed: confine !== undefined };
    const launch = {
      command: this.#harness.command(request),
      cwd,
      env,
      writes: this.#harness.writes(env),
      keeps: this.#harness.keeps?.(env),
    };
    const confined = await confine?.(launch);
    const interrupt = (): void => this.interrupt();
    signal.addEventListener("abort", interrupt);
    if (signal.aborted) this.#kill.abort();
    try {
      this.#conversation = this.#harness.converse(request, {
        emit: (event) => this.#take(event),
        write: (text) => !this.#input.writableEnded && (this.#input.write(text) || true),
        closeInput: () => this.#input.end(),
      });
      const exit = await runProcess((confined ?? launch).command, {
        ...{ cwd, env: (confined ?? launch).env, log, timeoutSeconds },
        input: this.#input,
        signal: this.#kill.signal,
        onStdout: (chunk) => this.#read(chunk),
        onStderr: this.#harness.speaksProtocol ? undefined : () => this.#alive(),
        keepsStdout: !this.#harness.speaksProtocol,
        endsStrays: true,
      });
      const endedAfterResult = this.#kill.signal.aborted && this.#ending !== undefined;
      this.#endLine();
      this.#conversation.finish?.();
      return this.#judge(exit, endedAfterResult);
    } finally {
      signal.removeEventListener("abort", interrupt);
      this.#kill.abort();
      for (const timer of this.#afterEnding) clearTimeout(timer);
      await confined?.release?.();
    }
  }

  #read(chunk: string): void {
    this.#alive();
    const pieces = chunk.split("\n");
    for (const [index, piece] of pieces.entries()) {
      if (this.#line.length < LONGEST_LINE) this.#line += piece;
      if (index < pieces.length - 1) this.#endLine();
    }
  }

  #endLine(): void {
    const line = this.#line;
    this.#line = "";
    try {
      this.#conversation?.read(line);
    } catch (error) {
      // One odd line must not end the runner, and every other job with it.
      this.#take({ type: "warning", text: `A line from ${this.#harness.name} was not understood: ${error}` });
    }
  }

  #alive(): void {
    this.#options.onOutput?.();
    if (!this.#harness.speaksProtocol) this.#afterEnding.at(-1)?.refresh();
  }

  #take(event: RunEvent): void {
    if (event.type === "ending" || (event.type === "started" && !this.#interrupted)) {
      this.#ending = event.type === "ending" ? event.ending : undefined;
      for (const timer of this.#afterEnding.splice(0)) clearTimeout(timer);
      if (this.#ending) this.#awaitExit();
    }
    this.#options.onEvent(event);
  }

  #awaitExit(): void {
    const { lingerSeconds } = this.#options;
    const seconds = this.#harness.speaksProtocol ? Math.min(lingerSeconds, PROTOCOL_LINGER_SECONDS) : lingerSeconds;
    // After an interrupt, a message that was still waiting would start the model again.
    if (this.#interrupted) this.#kill.abort();
    else
      this.#afterEnding = [
        setTimeout(() => this.#input.end(), SETTLE_MS),
        setTimeout(() => this.#kill.abort(), SETTLE_MS + seconds * 1000),
      ];
  }

  #judge(exit: Exit, endedAfterResult: boolean): Ending {
    const ending = this.#ending;
    const { name, speaksProtocol } = this.#harness;
    const who = speaksProtocol ? name : "The command";
    if (ending && ending.kind !== "finished") {
      const verb = {
        capped: "stopped at a cap of its own",
        limited: "is at a usage limit",
        failed: "reported an error",
      }[ending.kind];
      return { ...ending, detail: `${who} ${verb} (${excerpt(ending.detail, CAUSE_CHARS)}).` };
    }
    if (ending && (speaksProtocol || exit.ok || endedAfterResult)) return ending;
    if (!ending && exit.ok && !speaksProtocol) return { kind: "finished", text: "" };
    // A limit may be followed by a stack trace.
    const cause = excerpt(
      exit.output.split("\n").slice(-LAST_LINES).findLast(tellsOfLimit) ?? lastLine(exit.output),
      CAUSE_CHARS,
    );
    const how = exit.ok ? "exited with no result" : exit.how;
    return failure(`${who} ${how}${cause ? ` (${cause})` : ""}.`, ending?.text);
  }
}
