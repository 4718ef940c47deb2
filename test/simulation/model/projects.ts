import { toMicroUsd } from "../../../worker/protocol/money.ts";

const dayOf = (at) => Math.floor(at / 86_400_000);

/** Projects and daily budgets. It knows only days in UTC. */
export class Projects {
  /** By project, with null for the whole board. */
  #budgets = new Map();
  #spent = new Map();
  #day = 0;

  spentToday(project) {
    return this.#spent.get(project) ?? { tokens: 0, microUsd: 0 };
  }

  /** Whether a daily budget keeps this project's tasks from being granted. */
  isCapped(project, at) {
    return [null, project].some((scope) => {
      const { tokens = Infinity, usd } = this.#budgets.get(scope) ?? {};
      const spent = this.spentToday(scope);
      const reached = spent.tokens >= tokens || (usd !== undefined && spent.microUsd >= toMicroUsd(usd));
      return reached && dayOf(at) === this.#day;
    });
  }

  #charge(project, at, { tokens, usd }) {
    if (dayOf(at) > this.#day) [this.#day, this.#spent] = [dayOf(at), new Map()];
    for (const scope of new Set([null, project])) {
      const spent = this.spentToday(scope);
      this.#spent.set(scope, { tokens: spent.tokens + tokens, microUsd: spent.microUsd + toMicroUsd(usd) });
    }
  }

  *check({ tasks }, { input }, { type, taskId, data, ...event }) {
    const at = Date.parse(event.at);
    const task = tasks.get(taskId);
    if (type === "policy.updated" && "dailyBudget" in data.change) this.#budgets.set(null, data.change.dailyBudget);
    if (type === "project.updated") this.#budgets.set(data.project.name, data.project.dailyBudget);
    if (type === "spend.recorded") this.#charge(task.project, at, data);
    if (type === "spend.reported") this.#charge(data.project, at, data);
    if (type === "task.merged" && tasks.get(data.into).project !== task.project)
      yield ["project", `It was merged into task ${data.into}, of another project.`];
    if (type === "task.proposed") {
      const source = tasks.get(data.task.parent ?? data.task.origin);
      if (source && source.project !== data.task.project)
        yield ["project", `It left the project of task ${source.id}.`];
    }
    if (type !== "allocation.granted") return;
    if (task.project !== (input.project ?? null)) yield ["project", `It went to a claim for ${input.project}.`];
    if (this.isCapped(task.project, at)) yield ["budget", "It was granted past a daily budget."];
  }
}
