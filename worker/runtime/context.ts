import type { SQL } from "drizzle-orm";
import type { Policy } from "../protocol/policy.ts";
import type { Problem } from "../protocol/problems.ts";
import { refuseFrozen } from "../rules/backup.ts";
import { isAhead } from "../rules/clock.ts";
import type { Family } from "../rules/draft.ts";
import { BOARD_ACTOR, Draft } from "../rules/draft.ts";
import type { Refusal } from "../rules/refusal.ts";
import { refuse } from "../rules/refusal.ts";
import { waitingOn } from "../rules/tasks/waiting.ts";
import { thaw } from "../store/backup/state.ts";
import type { Extras } from "../store/commit.ts";
import { commitStatements } from "../store/commit.ts";
import { blockersById, conclusion, deleteIdempotencyRecord } from "../store/conclusion.ts";
import type { Queries, Results } from "../store/query.ts";
import type { Caller, Session } from "../store/session.ts";
import { callerName, onlyForKnown, session } from "../store/session.ts";
import type { Interest, News } from "./bell.ts";
import type { Call } from "./call.ts";
import type { Services } from "./environment.ts";
import { newsOf } from "./news.ts";
import { expectServing } from "./serving.ts";
import { Replay, Restart } from "./signals.ts";
import type { TaskReply } from "./task-reply.ts";
import { openTasksIn } from "./task-reply.ts";

export const IDEMPOTENCY_MS = 24 * 3_600_000;
const SETTLE_PASSES = 4;

export interface CommitOptions<Reads extends Queries> extends Extras {
  /** Parts of the reply that only the batch knows, by JSON path. */
  fill?: Record<string, SQL>;
  /** Store no idempotency record: repeating this call does no harm. */
  repeatable?: boolean;
  /** The commit happened only if this holds at its end. */
  when?: SQL;
  reads?: Reads;
  /** What the doorbell should hear, beyond what the draft shows. */
  news?: (read: Results<Reads>) => Partial<News>;
}

/** One attempt at an operation: load, decide, commit. */
export class Context {
  readonly call: Call;
  now: number;
  /** The allocation that this call writes through, which its commit must find unchanged. */
  fence: number | undefined;
  /** Set once a write has been sent that could not be recognised if it were sent again. */
  unrepeatable = false;
  /** Set, before loading, by an export or a restore: it runs on a closed board, and leaves lapsed leases alone. */
  forBackup = false;
  /** Records a refusal that the operation throws from here on, and returns the one to answer with. */
  onRefusal: ((refusal: Refusal) => Promise<Refusal>) | undefined;
  /** An earlier try under this idempotency key was told to wait, and its spend was counted then. */
  spentCounted = false;
  #session: Session | undefined;

  constructor(call: Call) {
    this.call = call;
    this.now = call.services.now();
  }

  get services(): Services {
    return this.call.services;
  }

  get session(): Session {
    if (!this.#session) throw new Error("load before reading the session");
    return this.#session;
  }

  get policy(): Policy {
    return this.session.policy;
  }

  get caller(): Caller {
    return this.session.caller ?? refuse("unauthenticated", "The token is unknown or revoked.");
  }

  /** An expression for the caller's name, which can be used in the first load. */
  get me(): SQL {
    return callerName(this.call.options.credential);
  }

  /** The same rows, or none for an unknown token. It spares a first load the dear work that nobody may see. */
  ifAuthenticated(rows: SQL): SQL {
    return this.#session ? rows : onlyForKnown(this.call.options.credential, rows);
  }

  /** Reads in one round trip. The first load also authenticates, and replays a known idempotency key. */
  async load<Set extends Queries>(queries: Set): Promise<Results<Set>> {
    if (this.#session) return this.call.db.batch([], queries);
    const { credential, idempotency, admit } = this.call.options;
    const { session: loaded, ...results } = await this.call.db.batch([], {
      ...queries,
      session: session(credential, idempotency?.key),
    });
    this.#session = loaded as Session;
    // Before the caller is judged: a board in mid-restore may not have their token yet.
    expectServing(this.services, this.session, this.forBackup);
    await admit?.(this.session, this.call);
    const { idempotencyRecord } = this.session;
    if (idempotencyRecord && idempotencyRecord.at > this.now - IDEMPOTENCY_MS) {
      if (idempotencyRecord.request !== idempotency?.request)
        refuse("idempotency_mismatch", "This Idempotency-Key was used for another request.");
      this.spentCounted = (idempotencyRecord.result as { problem?: Problem }).problem?.code === "rate_limited";
      if (!this.spentCounted) throw new Replay(idempotencyRecord.result);
    }
    await this.#catchUp();
    return results as Results<Set>;
  }

  /** Commits what time has made due, and then begins again. No lease lapses until a freeze has been made up for. */
  async #catchUp(): Promise<void> {
    const { dueAt, latestStart, backupState } = this.session;
    const { settleDue } = this.call.options;
    if (backupState.freeze && (backupState.freeze.until <= this.now || isAhead(backupState.freeze.since, this.now))) {
      await this.call.db.batch(thaw(backupState.freeze.id, this.now), {});
      throw new Restart();
    }
    if (backupState.freeze || this.forBackup) return;
    const isDue = (dueAt !== null && dueAt <= this.now) || isAhead(latestStart, this.now);
    if (settleDue && isDue && this.call.settlePasses < SETTLE_PASSES) {
      this.call.settlePasses += 1;
      await settleDue(this.call);
      throw new Restart();
    }
  }

  /** Forgets the session and the time, so that the next load reads both afresh. */
  refresh(): void {
    this.#session = undefined;
    this.now = this.services.now();
    // An operation that goes round again knows that what it sent so far has changed nothing of its own.
    this.unrepeatable = false;
  }

  draft(family: Family = { tasks: [], allocations: [] }): Draft {
    return new Draft(this.now, this.session.caller ?? BOARD_ACTOR, this.policy).include(family);
  }

  /** Commits a draft and its reply together. Tasks in the reply get their `waitingOn`. */
  async commit<Reply extends object>(
    draft: Draft,
    reply: Reply,
    options: CommitOptions<Record<never, never>> = {},
  ): Promise<Reply> {
    return (await this.commitAndRead(draft, reply, options)).reply as Reply;
  }

  /** Commits what a refused call still leaves behind, such as its spend, and then refuses. */
  async commitRefusal(draft: Draft, refusal: Refusal): Promise<never> {
    this.onRefusal = undefined;
    if (draft.events.length > 0) await this.commit(draft, { problem: refusal.problem });
    throw refusal;
  }

  async commitAndRead<Reply extends object, Reads extends Queries>(
    draft: Draft,
    reply: Reply,
    options: CommitOptions<Reads>,
  ): Promise<{ reply: Reply | undefined; read: Results<Reads> }> {
    if (this.session.backupState.freeze) refuseFrozen();
    const { idempotency } = this.call.options;
    const idempotencyRecord =
      idempotency && !options.repeatable ? { ...idempotency, agent: this.caller.name, at: this.now } : undefined;
    const waiting = openTasksIn(reply);
    const { approval, paused, maxActive } = this.policy;
    const { stops } = this.session;
    const gates = waiting.length > 0 ? { approval, paused, maxActive, stops, now: this.now } : undefined;
    const fill = { ...options.fill, ...(gates && { "$.gates.blockers": blockersById(waiting) }) };
    // The reply's task must be as the commit found it, even when the commit leaves it alone.
    const shown = (reply as TaskReply).task?.id;
    const reliesOn = [...(options.reliesOn ?? []), ...(shown === undefined ? [] : [shown])];
    const writes = commitStatements(draft, this.session, { ...options, reliesOn }, this.fence);
    if (idempotencyRecord && this.session.idempotencyRecord)
      writes.push(deleteIdempotencyRecord(idempotencyRecord, this.now - IDEMPOTENCY_MS));

    this.unrepeatable ||= !idempotencyRecord && !options.repeatable;
    const reads = {
      conclusion: conclusion(this.session.head, { ...reply, gates }, fill, idempotencyRecord, options.when),
      ...options.reads,
    };
    const { conclusion: concluded, ...read } = await this.call.db.batch(writes, reads);
    if (concluded && concluded.head > this.session.head) {
      const news = newsOf(draft, options.news?.(read as Results<Reads>) ?? {}, this.services.env);
      this.call.ring({ ...news, head: concluded.head, logged: concluded.logged });
    }
    return { reply: concluded && (this.complete(concluded.result) as Reply), read: read as Results<Reads> };
  }

  /** Turns a stored result into its reply. */
  complete(result: object): object {
    const { gates, ...reply } = result as TaskReply;
    if (!gates) return reply;
    for (const task of openTasksIn(reply))
      task.waitingOn = waitingOn(task, gates.blockers[task.id] ?? {}, gates, gates.now);
    return reply;
  }

  /** Waits for news and then begins the operation again. Returns only when there is no time left to wait. */
  async waitAndRestart(
    interest: Omit<Interest, "head">,
    waitSeconds: number | undefined,
    soonerMs?: number,
  ): Promise<void> {
    if (await this.call.wait({ ...interest, head: this.session.head }, waitSeconds, soonerMs)) throw new Restart();
  }
}
