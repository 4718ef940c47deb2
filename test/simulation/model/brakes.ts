import { canonical } from "../../../worker/protocol/canonical.ts";

const WRITES = ["step.recorded", "effect.requested", "task.submitted", "verdict.recorded"];

/** Predicts progress, re-reads and lapses. Call `check` before an event is entered in the ledger. */
export class Brakes {
  #seen = new Set();
  #mustReread = new Set();

  *check({ ledger, leases }, event) {
    const { type, at, data } = event;
    const task = ledger.tasks.get(event.taskId);
    const hasLapsed = leases.get(data.allocationId) <= Date.parse(at);
    if (WRITES.includes(type) && hasLapsed) yield ["fence", `${type} came after the lease had lapsed.`];
    if (WRITES.includes(type) && this.#mustReread.has(data.allocationId))
      yield ["caps", `${type} came while a re-read was due.`];
    if (type === "allocation.ended" && data.reason === "expired" && !hasLapsed)
      yield ["holder", `Allocation ${data.allocationId} was ended before its lease lapsed.`];
    if (type === "allocation.reread") this.#mustReread.delete(data.allocationId);
    if (type === "task.amended") this.#demandRereads(ledger, task, data.changes.contract);
    if (type === "step.recorded") yield* this.#checkProgress(task, data);
  }

  #demandRereads({ tasks, holders }, task, contract) {
    const binding = tasks.lineage(task).flatMap((member) => member.contract.constraints);
    const reachesHeirs = contract.constraints.some((constraint) => !binding.includes(constraint));
    for (const { id, taskId } of holders.values()) {
      if (taskId === task.id || (reachesHeirs && tasks.lineage(tasks.get(taskId)).includes(task)))
        this.#mustReread.add(id);
    }
  }

  *#checkProgress(task, { allocationId, set, progress }) {
    const { watch } = task.contract;
    const novel = Object.keys(set).filter((key) => set[key] !== null && this.#isNew(task, key, set[key]));
    const expected = novel.some((key) => watch.length === 0 || watch.includes(key));
    if (progress !== expected) yield ["caps", `The step's progress should have been ${expected}.`];
    if (!progress) this.#mustReread.add(allocationId);
  }

  #isNew(task, key, value) {
    const { size } = this.#seen;
    return this.#seen.add(canonical([task.id, key, value])).size > size;
  }
}
