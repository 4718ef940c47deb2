import { Ledger } from "../../../client/audit/ledger.ts";
import { enter } from "../../../client/audit/promises.ts";
import { canonical } from "../../../worker/protocol/canonical.ts";
import { checkAnswer } from "./answers.ts";
import { Brakes } from "./brakes.ts";
import { checkCommit, checkQueueOrder } from "./commits.ts";
import { Decisions } from "./decisions.ts";
import { Loosening } from "./loosening.ts";
import { Projects } from "./projects.ts";
import { Schedules } from "./schedules.ts";
import { Trace } from "./trace.ts";

/**
 * What the board should do, written from its documentation. It hears of each commit as D1 makes it and of
 * each answer as the board gives it. On top of the audit's checks of the log, it knows what was asked.
 */
export class Model {
  ledger = new Ledger();
  events = [];
  /** When each live allocation lapses. Heartbeats leave no events, so this comes from the table. */
  leases = new Map();
  frozen = false;
  /** The tasks for later whose time no claim has seen pass. That leaves no event either. */
  asleep = new Set();
  schedules = new Schedules();
  projects = new Projects();
  failure;
  #brakes = new Brakes();
  #loosening = new Loosening();
  #decisions = new Decisions();
  #trace = new Trace();
  #only;

  /** With `only`, breaches of other promises are passed over. */
  constructor(only) {
    this.#only = only;
  }

  breach(promise, detail, taskId) {
    if (this.failure || (this.#only && promise !== this.#only)) return;
    this.failure = { promise, detail, taskId, trace: this.#trace.about(this.ledger, taskId, detail) };
  }

  committed(delivery, { events, leases, frozen, asleep }) {
    this.asleep = asleep;
    const { request } = delivery;
    for (const event of events) {
      const { taskId } = event;
      this.#trace.event(request, event);
      this.events.push(event);
      const ours = [
        ...checkQueueOrder(this, request, event),
        ...this.#brakes.check(this, event),
        ...this.schedules.check(this.ledger, event),
        ...this.projects.check(this.ledger, request, event),
      ];
      ours.push(...this.#decisions.check(this, request, event));
      const loosened = this.#loosening.watch(this.ledger, event);
      for (const { promise, detail } of enter(this.ledger, event)) this.breach(promise, detail, taskId);
      for (const [promise, detail] of [...ours, ...loosened()]) this.breach(promise, detail, taskId);
    }
    // A request may first commit what has come due. That is the board's doing, and not the request's.
    const own = events.filter(({ actor }) => actor === request.agent);
    if (own.length > 0) {
      const named = [...events.map(({ taskId }) => taskId), request.input.id];
      const commit = { events: own, tasks: new Map(this.ledger.tasks.some(named).map((task) => [task.id, task])) };
      request.commits.push(commit);
      delivery.commits.push(commit);
    }
    for (const breach of checkCommit(this, delivery, events, leases)) this.breach(...breach);
    Object.assign(this, { leases, frozen });
  }

  /** A done task's output never changes, so however late a brief arrives, it must hold the one in the log. */
  briefed({ taskId, children, dependencies }) {
    for (const { id, status, output } of [...children, ...dependencies]) {
      if (status === "done" && canonical(output) !== canonical(this.ledger.tasks.get(id).output))
        this.breach("acknowledged", `Its brief has another output for task ${id} than the log.`, taskId);
    }
  }

  answered(delivery, outcome) {
    this.#trace.answer(delivery.request, outcome);
    for (const breach of checkAnswer(this, delivery, outcome)) this.breach(...breach);
    for (const breach of this.#decisions.checkBriefs(this, delivery, outcome.reply ?? {})) this.breach(...breach);
  }
}
