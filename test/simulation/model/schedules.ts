import { isOpen } from "../../../worker/protocol/tasks.ts";

/** Holds each filing against its schedule. It knows only cron lines that say "every N minutes". */
export class Schedules {
  #byName = new Map();

  lastTaskId(name) {
    return this.#byName.get(name)?.lastTaskId;
  }

  *check({ tasks }, event) {
    const { type, data } = event;
    if (type === "schedule.removed") this.#byName.delete(data.name);
    if (type === "schedule.set") {
      const { name, cron, paused } = data.schedule;
      const everyMs = Number(/\d+/.exec(cron)[0]) * 60_000;
      this.#byName.set(name, { filedAt: 0, ...this.#byName.get(name), everyMs, paused });
    }
    if (type === "schedule.filed") yield* this.#checkFiling(tasks, event);
  }

  *#checkFiling(tasks, { at, actor, taskId, data: { name } }) {
    const schedule = this.#byName.get(name);
    if (!schedule) return yield ["schedule", `${name} filed a task after it was removed.`];
    const [last] = tasks.survivors(tasks.some([schedule.lastTaskId]));
    if (last && isOpen(last.status)) yield ["schedule", `${name} filed it while task ${last.id} was open.`];
    schedule.lastTaskId = taskId;
    if (actor !== "board") return;
    const occurrence = Date.parse(tasks.get(taskId).notBefore);
    if (schedule.paused) yield ["schedule", `${name} filed it while paused.`];
    if (occurrence % schedule.everyMs !== 0 || occurrence > Date.parse(at))
      yield ["schedule", `${name} filed it for a time that was not due.`];
    if (occurrence <= schedule.filedAt) yield ["schedule", `${name} filed it for a time that its last task covered.`];
    schedule.filedAt = Date.parse(at);
  }
}
