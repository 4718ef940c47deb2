import type { Client, Task } from "../sdk/index.ts";
import { allPages } from "../sdk/pages.ts";

/** A project's tasks, and which of them are merged. It is read again only when the board's log has grown. */
export class ProjectView {
  /** Oldest first. */
  tasks = new Map<number, Task>();
  readonly #board: Client;
  readonly #project: string;
  readonly #prefix: string;
  #merged = new Set<string>();
  #head = -1;

  constructor(board: Client, project: string) {
    this.#board = board;
    this.#project = project;
    this.#prefix = `github/${project}/merged/`;
  }

  async refresh(): Promise<void> {
    const board = this.#board;
    const { head } = await board.listEvents({ limit: 1 });
    if (head === this.#head) return;
    const tasks = await allPages((paging) => board.listTasks({ project: this.#project, ...paging }));
    const facts = await allPages((paging) => board.listFacts({ prefix: this.#prefix, ...paging }));
    this.tasks = new Map(tasks.flatMap((page) => page.tasks).map((task) => [task.id, task]));
    this.#merged = new Set(facts.flatMap((page) => page.facts).map(({ key }) => key));
    this.#head = head;
  }

  isMerged({ id }: Task): boolean {
    return this.#merged.has(this.#prefix + id);
  }

  /** After this, GitHub is not asked about the task again. */
  async markMerged({ id }: Task, pullRequest: string | null): Promise<void> {
    await this.#board.reportFact({ key: this.#prefix + id, value: pullRequest });
  }

  /** The task that this one reworks or reverts, or else itself. */
  originalOf(task: Task): Task {
    return this.tasks.get(task.reworkOf ?? task.id) ?? task;
  }

  /** The originals of these tasks, with all their reworks and reverts. */
  familyOf(tasks: Task[]): Task[] {
    const originals = new Set(tasks.map((task) => task.reworkOf ?? task.id));
    return [...this.tasks.values()].filter((task) => originals.has(task.reworkOf ?? task.id));
  }
}
