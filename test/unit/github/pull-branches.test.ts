import { expect, test } from "vitest";
import { stackedOn } from "../../../client/github/pull-branches.ts";
import { MusterError } from "../../../client/sdk/errors.ts";

test("a task is stacked on open pull requests, though a prune removed what its other dependency names", async () => {
  const tasks = {
    2: { id: 2, status: "done", dependsOn: [1], result: {} },
    3: { id: 3, status: "done", dependsOn: [], result: { landed: { branch: "muster/pr-3" } } },
  };
  const board = {
    listTasks: async () => ({ tasks: [], nextPage: null }),
    async getTask({ id }) {
      if (!tasks[id]) throw new MusterError({ code: "not_found", status: 404, detail: `No task ${id}.` });
      return { task: tasks[id] };
    },
  };
  const github = { address: { owner: "shop" }, get: async () => [{ state: "open", head: { ref: "muster/pr-3" } }] };
  expect(await stackedOn({ board, github }, { id: 4, dependsOn: [2, 3] })).toEqual([{ branch: "muster/pr-3" }]);
});
