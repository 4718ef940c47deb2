import type { Output } from "../../worker/protocol/table.ts";
import type { Checkout } from "../git/checkout.ts";
import { isBoardFailure, isTurnedAway, UnreachableError } from "../sdk/errors.ts";
import { type Board, connectBoard } from "./board.ts";
import type { Identity } from "./identity.ts";
import { type HeldTask, Memory, memoryFolder } from "./memory.ts";
import type { Payload } from "./payload.ts";
import { currentWorkspace, type Workspace } from "./workspace.ts";

const DOWN_MS = 30_000;
/** A board that fails faster than this, as a closed port does, is cheap to ask again. */
const SLOW_FAILURE_MS = 1_000;

/** Most calls never need git, and node:child_process is slow to load. */
export const loadGit = (): Promise<typeof import("../git/checkout.ts")> => import("../git/checkout.ts");

/** One call of a hook: the payload, the agent that it speaks for, and what earlier calls left. */
export class Hook {
  readonly payload: Payload;
  readonly identity: Identity;
  readonly board: Board;
  readonly memory: Memory;
  readonly workspace: Workspace;
  /** What the board said in this call, once it has been asked. */
  resumed: Output<"resume"> | undefined;
  /** Whether the answer also asks the tool to end the agent's turn. */
  endsTurn = false;

  constructor(payload: Payload, identity: Identity, token: string) {
    this.payload = payload;
    this.identity = identity;
    this.board = connectBoard(identity.url, token);
    this.memory = new Memory(memoryFolder(identity.url, token));
    this.workspace = currentWorkspace(identity.setup?.dir ?? payload.cwd, payload.cwd);
  }

  /** Where the task's changes are measured, if the agent works in a git repository. */
  checkout({ allocation, brief }: HeldTask): Checkout | undefined {
    const measured = this.workspace.isRepository && allocation.kind === "work" && !this.identity.supervised;
    return measured ? { dir: this.workspace.root, task: brief } : undefined;
  }

  /** The oldest allocation that the agent held when the board last spoke. Edits and steps belong to it. */
  get held(): HeldTask | undefined {
    return (this.resumed?.allocations ?? this.memory.get("standing")?.holdings)?.[0];
  }

  /** Asks the board what the agent holds. */
  async resume(): Promise<Output<"resume">> {
    this.resumed ??= await this.board.resume();
    const { agent, allocations } = this.resumed;
    allocations.sort((a, b) => a.allocation.id - b.allocation.id);
    this.memory.set("standing", { role: agent.role, holdings: allocations });
    this.memory.set("downUntil", undefined);
    // At Stop it is too late to mark a start: the work would be taken for what was there before.
    if (allocations[0]) await this.adopt(allocations[0], this.payload.event !== "Stop");
    return this.resumed;
  }

  /** Asks again, after this call has changed what the agent holds. */
  refresh(): Promise<Output<"resume">> {
    this.resumed = undefined;
    return this.resume();
  }

  /** Takes note of an allocation the first time that it is seen. */
  async adopt(held: HeldTask, markStart: boolean): Promise<void> {
    if (this.memory.get("lastHeld") === held.allocation.id) return;
    this.memory.set("lastHeld", held.allocation.id);
    this.memory.set("pulseDueAt", undefined);
    this.memory.set("news", undefined);
    this.memory.set("mustStop", undefined);
    this.memory.set("unsaid", undefined);
    this.memory.set("measured", { allocationId: held.allocation.id, root: this.workspace.root, starts: {} });
    const checkout = markStart && this.checkout(held);
    if (checkout) await (await loadGit()).beginWork(checkout);
  }

  /** Runs work that needs the board. While the board is down it gives undefined, and the agent goes on. */
  async unlessDown<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    const began = Date.now();
    if (began < (this.memory.get("downUntil") ?? 0)) return undefined;
    try {
      return await work();
    } catch (error) {
      if (!isBoardFailure(error) || isTurnedAway(error)) throw error;
      if (error instanceof UnreachableError && Date.now() - began > SLOW_FAILURE_MS)
        this.memory.set("downUntil", Date.now() + DOWN_MS);
      return undefined;
    }
  }
}
