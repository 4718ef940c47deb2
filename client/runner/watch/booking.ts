import type { Spend } from "../../../worker/protocol/contract.ts";
import { fromMicroUsd, toMicroUsd } from "../../../worker/protocol/money.ts";
import { isRefusal } from "../../sdk/errors.ts";
import { type Sleep, sleep } from "../../sdk/time.ts";

/** Watching a run costs the board at most one write in this time. */
export const WRITE_EVERY_MS = 5_000;

export interface BookingOptions {
  /** What may still be spent. A new object means that the board has said it anew. */
  left: () => Spend;
  /** Sends one heartbeat. `spent` is absent when there is only other news. */
  send: (spent: Spend | undefined) => Promise<unknown>;
  /** Whether something other than spend waits for a heartbeat. */
  hasNews?: () => boolean;
  /** Aborts when the allocation ends. */
  signal: AbortSignal;
  sleep?: Sleep;
}

/** Takes one job's spend as it happens, and books it on the board at a steady pace. */
export class Booking {
  readonly #options: BookingOptions;
  #unbooked = { tokens: 0, microUsd: 0 };
  /** What has gone to the board since the brief said what was left. */
  #booked = { tokens: 0, microUsd: 0, since: undefined as Spend | undefined };
  #turn: Promise<unknown> = Promise.resolve();
  #sending: Promise<unknown> = Promise.resolve();

  constructor(options: BookingOptions) {
    this.#options = options;
  }

  /** Whether more is spent than the brief had left. The board, which hears later, then escalates the task. */
  get overBudget(): boolean {
    const { tokens = Infinity, usd } = this.#options.left();
    const booked = this.#bookedSinceBrief();
    const overDollars = usd !== undefined && booked.microUsd + this.#unbooked.microUsd > toMicroUsd(usd);
    return overDollars || booked.tokens + this.#unbooked.tokens > tokens;
  }

  add({ tokens = 0, usd = 0 }: Spend): void {
    this.#unbooked.tokens += tokens;
    this.#unbooked.microUsd += toMicroUsd(usd);
  }

  #giveBack(spent: Spend = {}): void {
    const booked = this.#bookedSinceBrief();
    this.add(spent);
    booked.tokens = Math.max(0, booked.tokens - (spent.tokens ?? 0));
    booked.microUsd = Math.max(0, booked.microUsd - toMicroUsd(spent.usd ?? 0));
  }

  /** Resolves when the caller may write. Heartbeats that only renew the lease queue here too. */
  turn(): Promise<unknown> {
    const mine = this.#turn;
    this.#turn = mine.then(() => this.#pause());
    return mine;
  }

  /** Books what comes in, until the allocation ends. */
  async run(): Promise<void> {
    const { signal } = this.#options;
    await this.#pause();
    while (!signal.aborted) {
      if (this.#isDue()) await this.turn();
      if (this.#isDue() && !signal.aborted) this.#sending = this.#send();
      await Promise.all([this.#sending, this.#pause()]);
    }
  }

  /** Hands over what is not booked yet. The caller sends it with the step, or with whatever ends the allocation. */
  async takeRest(): Promise<Spend | undefined> {
    await this.#sending;
    return this.#take();
  }

  #pause(): Promise<void> {
    return (this.#options.sleep ?? sleep)(WRITE_EVERY_MS, this.#options.signal);
  }

  /** Spend past the budget waits for the step, since it ends the allocation, and the step must record the work first. */
  #isDue(): boolean {
    const { tokens, microUsd } = this.#unbooked;
    return !this.overBudget && (tokens + microUsd > 0 || Boolean(this.#options.hasNews?.()));
  }

  #bookedSinceBrief(): { tokens: number; microUsd: number } {
    const since = this.#options.left();
    if (this.#booked.since !== since) this.#booked = { tokens: 0, microUsd: 0, since };
    return this.#booked;
  }

  #take(): Spend | undefined {
    const { tokens, microUsd } = this.#unbooked;
    const booked = this.#bookedSinceBrief();
    booked.tokens += tokens;
    booked.microUsd += microUsd;
    this.#unbooked = { tokens: 0, microUsd: 0 };
    return tokens + microUsd > 0 ? { tokens, usd: fromMicroUsd(microUsd) } : undefined;
  }

  async #send(): Promise<void> {
    const spent = this.#take();
    try {
      await this.#options.send(spent);
    } catch (error) {
      // The board counts spend even for an allocation that has ended. After any other refusal it is still owed.
      if (isRefusal(error) && !isRefusal(error, "allocation_ended")) this.#giveBack(spent);
    }
  }
}
