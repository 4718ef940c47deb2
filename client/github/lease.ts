import { type Client, isRefusal } from "../sdk/index.ts";

const LEASE_MS = 10 * 60_000;
/** Far longer than one write may take. */
const RENEW_WITHIN_MS = 5 * 60_000;

interface Held {
  holder: string;
  until: number;
}

/**
 * Lets one machine at a time write to GitHub for a project. It looks before each write, and two that looked at the same
 * moment would both write. The lease is a fact on the board.
 */
export class Lease {
  readonly #board: Client;
  readonly #key: string;
  readonly #holder: string;
  readonly #now: () => number;
  #until = 0;

  constructor(board: Client, project: string, holder: string, now = Date.now) {
    this.#board = board;
    this.#key = `github/${project}/lease`;
    this.#holder = holder;
    this.#now = now;
  }

  /** Takes or renews it. Returns false if another machine has it. */
  async take(): Promise<boolean> {
    return this.#until - this.#now() > RENEW_WITHIN_MS || this.#set(this.#now() + LEASE_MS);
  }

  /** Asks the board: while this machine slept, another may have taken the lease, written, and given it up. */
  async expectHeld(): Promise<void> {
    if ((await this.#read()).holder === this.#holder && (await this.take())) return;
    this.#until = 0;
    throw new Error("Another machine has taken over the writes to GitHub.");
  }

  async release(): Promise<void> {
    if (this.#until > 0) await this.#set(0);
  }

  async #read(): Promise<Partial<Held> & { version: number }> {
    const [fact] = (await this.#board.listFacts({ prefix: this.#key, limit: 1 })).facts;
    return { ...(fact?.value as Partial<Held> | undefined), version: fact?.version ?? 0 };
  }

  async #set(until: number): Promise<boolean> {
    const [key, holder] = [this.#key, this.#holder];
    this.#until = 0;
    const found = await this.#read();
    if (found.holder !== holder && (found.until ?? 0) > this.#now()) return false;
    const version = found.version + 1;
    // Of two with one token that read the same version, the board refuses the second. `expectHeld` stops any other.
    const call = { idempotencyKey: `${key}/${version}` };
    await this.#board.reportFact({ key, value: { holder, until }, version }, call).catch((error: unknown) => {
      if (!isRefusal(error, "idempotency_mismatch")) throw error;
    });
    if ((await this.#read()).holder !== holder) return false;
    this.#until = until;
    return true;
  }
}
