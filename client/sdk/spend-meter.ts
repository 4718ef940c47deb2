import type { Left, Spend } from "../../worker/protocol/contract.ts";

const BOOKING_GAP_MS = 5_000;

/** Gathers a job's spend, so that a fast loop costs the board one write in five seconds and still stops at its budget. */
export class SpendMeter {
  readonly #book: (spent: Spend) => Promise<unknown>;
  #unbooked = { tokens: 0, usd: 0 };
  #left: Required<Spend> = { tokens: Infinity, usd: Infinity };
  #bookedAt = -Infinity;
  #booking: Promise<unknown> = Promise.resolve();

  constructor(book: (spent: Spend) => Promise<unknown>) {
    this.#book = book;
  }

  /** Takes the board's word for what is left. */
  setLeft({ tokens = Infinity, usd = Infinity }: Partial<Left> = {}): void {
    this.#left = { tokens: tokens - this.#unbooked.tokens, usd: usd - this.#unbooked.usd };
  }

  async add({ tokens = 0, usd = 0 }: Spend): Promise<void> {
    if (!Number.isSafeInteger(tokens) || !Number.isFinite(usd) || tokens < 0 || usd < 0)
      throw new RangeError("Spend is a whole number of tokens and a number of dollars, and neither is negative.");
    this.#unbooked = { tokens: this.#unbooked.tokens + tokens, usd: this.#unbooked.usd + usd };
    this.#left = { tokens: this.#left.tokens - tokens, usd: this.#left.usd - usd };
    const usedUp = this.#left.tokens <= 0 || this.#left.usd <= 0;
    if (usedUp || Date.now() - this.#bookedAt >= BOOKING_GAP_MS) await this.flush();
  }

  /** Resolves when the board has all that was added. */
  async flush(): Promise<void> {
    const spent = this.#unbooked;
    if (spent.tokens === 0 && spent.usd === 0) return void (await this.#booking);
    [this.#unbooked, this.#bookedAt] = [{ tokens: 0, usd: 0 }, Date.now()];
    const booked = this.#booking.then(() => this.#book(spent));
    this.#booking = booked.catch(() => undefined);
    await booked;
  }
}
