import { type Line, print, styled } from "../common/terminal/print.ts";
import { newProgress } from "../common/terminal/progress.ts";
import { safeLine } from "../common/terminal/safe.ts";
import { counted } from "../importers/report.ts";
import type { BoardEvent } from "../sdk/index.ts";
import type { Drained } from "./drain.ts";
import type { Ledger } from "./ledger.ts";

const TOLD_OF_EACH = 3;
const WAITS_SHOWN = 10;

const HAPPENINGS = {
  done: "green",
  killed: "red",
  resumed: "cyan",
  stopped: "yellow",
  failed: "yellow",
  merged: "magenta",
} as const;
type Happening = keyof typeof HAPPENINGS;

function happeningIn(event: BoardEvent): [Happening, string] | undefined {
  if (event.type === "task.done") return ["done", `verified by ${event.actor}`];
  if (event.type === "task.merged") return ["merged", `a twin of task ${event.data.into}`];
  if (event.type === "task.escalated") return ["stopped", event.data.detail];
  const failed = event.type === "verdict.recorded" && event.data.results.find(({ result }) => result === "fail");
  return failed ? ["failed", failed.evidence] : undefined;
}

/** Tells what happens as it happens, and sums it up. */
export class Narrator {
  readonly tally: Record<Happening, number> = { done: 0, killed: 0, resumed: 0, stopped: 0, failed: 0, merged: 0 };
  readonly #progress = newProgress(process.stdout);
  readonly #everything: boolean;

  /** A long run tells only the first few happenings of each kind. */
  constructor(everything: boolean) {
    this.#everything = everything;
  }

  life(change: "killed" | "resumed", agent: string, taskId: number): void {
    this.#tell(
      change,
      `task ${taskId}: ${agent} ${change === "killed" ? "died mid-task" : "is back with only its token"}`,
    );
  }

  event(event: BoardEvent, ledger: Ledger): void {
    const [happening, detail] = happeningIn(event) ?? [];
    if (happening)
      this.#tell(happening, `task ${event.taskId}, ${ledger.tasks.get(event.taskId ?? 0)?.title}: ${detail}`);
    if (!happening && event.type !== "allocation.granted") return;
    const counts = (["queued", "active", "verifying"] as const).map((status) => `${ledger.count(status)} ${status}`);
    this.#progress.show([...counts, `${this.tally.done} finished`].join(", "));
  }

  sumUp({ ledger, waiting }: Drained, seconds: number): void {
    const { done, merged, killed, resumed, stopped, failed } = this.tally;
    const left = `${waiting.length} still queued, ${ledger.count("proposed")} awaiting approval`;
    const waits = waiting.map(({ id, waitingOn }) => `  task ${id}: ${waitingOn[0]?.detail ?? "nothing holds it"}`);
    if (waits.length > WAITS_SHOWN) waits.splice(WAITS_SHOWN, Infinity, `  and ${waits.length - WAITS_SHOWN} more`);
    const verdict: Line[] =
      ledger.faults.length > 0
        ? ledger.faults.map((fault) => styled("red", `  ${fault}`))
        : [styled("green", "  No task was held twice at once, and none started before its dependencies were done.")];
    this.#progress.clear();
    print(
      "",
      `Finished ${counted(done, "task")} in ${seconds.toFixed(1)} s, and merged ${counted(merged, "twin")}. ${left}.`,
      ...waits,
      `Agents killed mid-task: ${killed}. Came back with only their token and went on: ${resumed}.`,
      `Loops stopped and sent back with guidance: ${stopped}. Submissions that a verifier failed: ${failed}.`,
      `Checked the event log: ${counted(ledger.events, "event")}, ${counted(ledger.allocations, "allocation")}.`,
      ...verdict,
    );
  }

  #tell(happening: Happening, text: string): void {
    this.tally[happening] += 1;
    if (!this.#everything && this.tally[happening] > TOLD_OF_EACH) return;
    this.#progress.clear();
    print([styled(HAPPENINGS[happening], happening.padEnd(9)), safeLine(text)]);
  }
}
