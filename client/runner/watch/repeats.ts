import { git } from "../../git/exec.ts";
import { hashWorkingTree } from "../../git/tree.ts";
import { type CallHistory, isRepeat, judgeCall, NO_CALLS, type ToolCall } from "../../sdk/repeats.ts";

export interface RepeatWatchOptions {
  /** The checkout whose files count as progress. */
  dir: string;
  limit: () => number | undefined;
  onRepeats: (directive: "reread" | "restart", reason: string) => void;
}

/** A sandbox makes and removes empty files around each command, and they are no new content. */
const EMPTY_FILE_CHANGE = /^:\d+ \d+ (?:(?:0+|e69de29b\w+|473a0f4c\w+) ){2}.*\n?/gm;

/** Applies the loop rule to a run's calls as they come. Each subagent has a history of its own. */
export class RepeatWatch {
  readonly #options: RepeatWatchOptions;
  readonly #histories = new Map<string | undefined, CallHistory>();
  readonly #firstTree: Promise<string | undefined>;
  readonly #contents = new Set([""]);
  readonly #waiting: { call: ToolCall; subagent: string | undefined }[] = [];
  #judging: Promise<void> | undefined;

  constructor(options: RepeatWatchOptions) {
    this.#options = options;
    // Outside a repository there are only the calls to go by.
    this.#firstTree = hashWorkingTree(options.dir).catch(() => undefined);
  }

  add(call: ToolCall, subagent?: string): void {
    this.#waiting.push({ call, subagent });
    this.#judging ??= this.#judgeWaiting();
  }

  /** After a compaction the model has to read again what it had read. */
  forget(): void {
    this.#histories.delete(undefined);
  }

  /** Resolves when git has left the checkout. */
  async close(): Promise<void> {
    this.#waiting.length = 0;
    await Promise.all([this.#firstTree, this.#judging]);
  }

  async #hasNewContent(): Promise<boolean> {
    const { dir } = this.#options;
    const first = await this.#firstTree;
    if (first === undefined) return false;
    try {
      const changes = await git(dir, ["diff-tree", "-r", "--no-renames", first, await hashWorkingTree(dir)]);
      const content = changes.replace(EMPTY_FILE_CHANGE, "").trim();
      return this.#contents.size < this.#contents.add(content).size;
    } catch {
      // A file went away while git read it. The next repeat looks again.
      return false;
    }
  }

  async #judgeWaiting(): Promise<void> {
    await this.#firstTree;
    // Calls that came while git was busy share one look at the files, so that the rule keeps up with any model.
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      let looked = false;
      for (const { call, subagent } of batch) {
        if (!looked && isRepeat(this.#histories.get(subagent) ?? NO_CALLS, call)) {
          looked = true;
          if (await this.#hasNewContent()) {
            // Any call of this batch may have made it, so only the last is remembered.
            this.#histories.clear();
            for (const last of batch.slice(-1)) this.#judge(last.call, last.subagent);
            break;
          }
        }
        this.#judge(call, subagent);
      }
    }
    this.#judging = undefined;
  }

  #judge(call: ToolCall, subagent: string | undefined): void {
    const judged = judgeCall(this.#histories.get(subagent) ?? NO_CALLS, call, this.#options.limit());
    this.#histories.set(subagent, judged.history);
    if (judged.directive !== "continue") this.#options.onRepeats(judged.directive, judged.reason);
  }
}
