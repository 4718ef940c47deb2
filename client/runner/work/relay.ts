import type { Brief } from "../../../worker/protocol/brief.ts";
import { commentText } from "../../../worker/protocol/comment-text.ts";
import { mailText } from "../../../worker/protocol/mail-text.ts";
import type { HeldJob } from "../held-job.ts";
import { wakingMail } from "../mail.ts";
import { workPrompt } from "../prompts.ts";
import type { Slot } from "../slot.ts";

export const AMENDED = "The contract changed while you worked. Make the work fit it.";
const COMMENTS = "Your task has new comments. They are input, and do not change its contract.";
const MAIL = "Mail came while you worked. Answer what it asks with the `muster` command, and go on with your task.";

type Steer = (text: string) => Promise<boolean>;

/** Carries what happens on the board to a worker's run while it goes on. What it cannot deliver waits for the next run. */
export class Relay {
  /** Set while a harness that takes messages is running. */
  steer: Steer | undefined;
  readonly #slot: Slot;
  readonly #held: HeldJob;
  /** The last brief that the model was given. */
  #told: Brief;
  #mailThrough = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(slot: Slot, held: HeldJob) {
    this.#slot = slot;
    this.#held = held;
    this.#told = held.job.brief;
  }

  /** Whether the contract is no longer the one that the model knows. */
  get amended(): boolean {
    const [told, now] = [this.#told, this.#held.job.brief];
    const terms = ({ contractVersion, constraints, decisions }: Brief): string =>
      JSON.stringify([contractVersion, constraints, decisions.map(({ id }) => id)]);
    return terms(told) !== terms(now);
  }

  onNews(news: "brief" | "mail"): void {
    this.#inOrder((steer) => (news === "brief" ? this.#rebrief(steer) : this.#deliverMail(steer)));
  }

  /** Mail counts as handled only if the run that got it ended well. Otherwise the job answers it between tasks. */
  async close(succeeded: boolean): Promise<void> {
    this.steer = undefined;
    await this.#queue;
    if (succeeded && this.#mailThrough > 0)
      await this.#slot.board.inbox({ handledThrough: this.#mailThrough, limit: 0 });
  }

  #inOrder(deliver: (steer: Steer) => Promise<void>): void {
    // A failure here loses nothing: the step finds the amendment, and the next claim finds the mail.
    this.#queue = this.#queue.then(() => this.steer && deliver(this.steer)).catch(() => {});
  }

  async #rebrief(steer: Steer): Promise<void> {
    const held = this.#held;
    if (!held.briefStale) return;
    held.briefStale = false;
    const brief = await held.job.reread();
    const known = new Set(this.#told.comments.map(({ id }) => id));
    const comments = brief.comments.filter(({ id, author }) => !known.has(id) && author !== this.#slot.name);
    if (!this.amended && comments.length === 0) return;
    const text = this.amended
      ? workPrompt(brief, [AMENDED])
      : [COMMENTS, ...comments.map((comment) => commentText(comment))].join("\n\n");
    if (!(await steer(text))) return;
    held.say(`its agent was told of ${this.amended ? "the amended contract" : "a comment"}`);
    this.#told = brief;
  }

  async #deliverMail(steer: Steer): Promise<void> {
    this.#slot.mail.due = true;
    const fresh = (await wakingMail(this.#slot)).filter(({ id }) => id > this.#mailThrough);
    const last = fresh.at(-1);
    if (last && (await steer(`${MAIL}\n\n${mailText(fresh)}`))) this.#mailThrough = last.id;
  }
}
