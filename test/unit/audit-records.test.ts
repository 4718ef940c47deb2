import { expect, test } from "vitest";
import { compare } from "../../client/audit/compare.ts";
import { taskRecords } from "../../client/audit/records.ts";

test.each([
  [100, 0],
  [200, 1],
])(
  "on a pruned board that serves 100 tokens, a log that reaches %i during the audit gives %i findings",
  async (tokens, count) => {
    const task = (spent) => ({ id: 1, spent: { tokens: spent, usd: 0 } });
    const byId = new Map([[1, { ...task(0), status: "active" }]]);
    const tasks = { byId, get: (id) => byId.get(id), past: () => ({ proposedAt: 1 }) };
    const client = { listTasks: async () => ({ tasks: [{ ...task(100), status: "done" }], nextPage: null }) };
    const follow = async (afterEach) => {
      byId.set(1, { ...task(tokens), status: "done" });
      afterEach();
    };
    const findings = [];
    for await (const finding of compare(
      taskRecords(client, { tasks, prunedThrough: 5, prunedTasks: new Set() }),
      follow,
    ))
      findings.push(finding);
    expect(findings).toHaveLength(count);
  },
);
