import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { Ledger } from "../../client/demo/ledger.ts";
import { startProcess } from "../support/cli.ts";
import { fixture } from "../unit/import/support.ts";

const demo = (...args) =>
  startProcess(process.execPath, [join(packageRoot(), "client/demo/main.ts"), "--pace", "0", ...args]).done;

test("the demo finishes its sample through kills, a loop and failed verifications", async () => {
  const { code, stdout } = await demo();
  expect(stdout).toMatch(/^The agents in this demo are scripted/);
  expect(stdout).toMatch(/Finished 21 tasks .* merged 1 twin\. 0 still queued/);
  expect(stdout).toMatch(/killed mid-task: 3\. Came back .*: 3\.\nLoops stopped .*: 1\. Submissions .*: 2\./);
  expect([code, stdout]).toEqual([0, expect.stringContaining("No task was held twice")]);
});

test("the demo says what the tasks that it cannot finish wait on", async () => {
  const { code, stdout } = await demo(fixture("tasks.json"));
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Finished 2 tasks .* 1 still queued, 1 awaiting approval\.\n {2}task 2: .*4/),
  ]);
});

const proposed = (id, fields) => ({
  type: "task.proposed",
  taskId: id,
  data: { task: { id, status: "queued", parent: null, dependsOn: [], duplicateOf: null, ...fields } },
});
const granted = (taskId, allocationId) => ({
  type: "allocation.granted",
  taskId,
  data: { allocationId, kind: "work" },
});

test.each([
  ["was held twice at once", [proposed(1), granted(1, 1), granted(1, 2)]],
  ["started before task 1 was done", [proposed(1), proposed(2, { dependsOn: [1] }), granted(2, 1)]],
  [
    "started before task 1 was done",
    [proposed(1), proposed(2, { dependsOn: [1] }), proposed(3, { parent: 2 }), granted(3, 1)],
  ],
  ["started while its child 2 was open", [proposed(1), proposed(2, { parent: 1 }), granted(1, 1)]],
])("the demo's check of the log finds a task that %s", (fault, events) => {
  const ledger = new Ledger();
  for (const event of events) ledger.read(event);
  expect(ledger.faults).toEqual([expect.stringContaining(fault)]);
});
