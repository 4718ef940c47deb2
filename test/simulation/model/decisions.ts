import { canonical } from "../../../worker/protocol/canonical.ts";

const MOVES_DECISIONS = ["task.amended", "task.merged", "task.unmerged"];

/**
 * No decision leaves a brief, and none lands on what its sender did not see. It learns what was decided from the
 * requests, and not from the comments that the board made of them. Call `check` before an event is entered.
 */
export class Decisions {
  #made = [];
  #resolvers = new Map();

  *check({ ledger, events }, request, event) {
    const { name, input, agent, saw } = request;
    const task = ledger.tasks.get(event.taskId);
    if (event.actor !== agent || !task) return;
    const remember = (words, question) => this.#made.push({ taskId: task.id, at: events.length, words, question });
    const decides = ["operator", "coordinator"].includes(ledger.agents.get(agent).role);
    if (name === "comment" && event.type === "comment.added" && decides && input.kind !== "plain") remember(input.body);
    if (name !== "resolve" || event.type !== "task.resolved") return;

    if (input.guidance) remember(input.guidance, task.escalation.question?.text);
    const earlier = this.#resolvers.get(task.id) ?? [];
    if (input.ifMatch && canonical(saw.escalation) !== canonical(task.escalation))
      yield ["seen", `${agent} decided on another escalation than the one that it had read.`];
    if (!input.ifMatch && earlier.some((other) => other !== agent))
      yield ["seen", `${agent} decided with no ifMatch, after someone else had.`];
    this.#resolvers.set(task.id, [...earlier, agent]);
  }

  /** Holds each brief in a reply against what was decided before its request arrived. */
  *checkBriefs({ ledger: { tasks }, events }, { logged }, reply) {
    // An heir's brief is certain only if no task moved while the request was under way.
    const steady = !events.slice(logged).some(({ type }) => MOVES_DECISIONS.includes(type));
    const grants = [reply, reply.next, ...(reply.allocations ?? [])];
    for (const { taskId, text } of grants.flatMap((grant) => grant?.brief ?? [])) {
      const above = steady ? tasks.lineage(tasks.get(taskId)).map(({ id }) => id) : [taskId];
      const binds = (id) => above.includes(id) || (steady && above.includes(tasks.get(id).duplicateOf));
      const lost = this.#made
        .filter((decision) => decision.at <= logged && binds(decision.taskId))
        .find(({ words, question = "" }) => !text.includes(words) || !text.includes(question));
      if (lost)
        yield ["remembered", `The brief has lost the decision "${lost.words.slice(0, 40)}", or its question.`, taskId];
    }
  }
}
