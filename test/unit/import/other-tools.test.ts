// Files as other trackers write them, and as people type them.
import { describe, expect, test } from "vitest";
import { edgesOf, notesOf, planOf } from "./support.ts";

const column = (plan, field) => plan.records.map((record) => record[field]);

describe("CSV", () => {
  test.each([
    [
      "Name,Completed At,Status\nA,2026-01-02,On track\nB,,In progress\nC,2026-01-02,Cancelled",
      "done queued cancelled",
    ],
    ["Title,Completed At\nA,N/A\nB,NULL\nC,0000-00-00\nD,2 Jan 2026", "queued queued queued done"],
    ["Task,% Complete\nA,100%\nB,50%\nC,0%", "done queued queued"],
    ["Task,Completed\nA,1/2/2026\nB,-\nC,✔️", "done queued done"],
    ["Summary,Status,Status Category\nA,Deployed,Done\nB,Code Review,In Progress", "done queued"],
    ["Title,State\nA,Removed\nB,opened\nC,✅", "cancelled queued done"],
  ])("%j is %s", (text, statuses) => {
    const plan = planOf(text, "tasks.csv");
    expect([column(plan, "status").join(" "), plan.notes]).toEqual([statuses, []]);
  });

  test.each(["| Name | Description | Notes |", "id,name,status"])("%j inside a cell is no header", (line) => {
    const plan = planOf(`Title,Description\nA,"The ""fields"":\n${line}\n"\nB,b`);
    expect(column(plan, "outcome")).toEqual([`The "fields":\n${line}`, "b"]);
  });

  test("a heading may be wrapped, and lines keep their numbers", () => {
    const text = 'Plan for 5" tins\nID,Title,"Depends\non"\n1,A,\n2,B,1\nTotal,,';
    expect(column(planOf(text), "dependsOn")).toEqual([[], ["1"]]);
    expect(notesOf(planOf(text))).toEqual(["not_a_task line 6"]);
  });

  test("a repeated title names the nearest row above", () => {
    const text =
      "Task ID,Name,Parent task\n1,Shop,\n2,Design,Shop\n3,Draft,Design\n4,Van,\n5,Design,Van\n6,Draft,Design";
    expect(column(planOf(text), "parent")).toEqual([undefined, "1", "2", undefined, "4", "5"]);
  });
});

describe("a checklist", () => {
  test.each([
    ["plain bullets", "- Shop\n  - [ ] Sweep\n- Van\n  - [ ] Sweep"],
    ["bold lines", "**Shop**\n- [ ] Sweep\n\n**Van:**\n- [ ] Sweep"],
    ["underlined headings", "Shop\n----\n- [ ] Sweep\n\nVan\n---\n- [ ] Sweep"],
  ])("keeps equal items under %s from being twins", (_how, text) => {
    expect(column(planOf(text), "outcome")).toEqual(["Sweep\n\nSection: Shop", "Sweep\n\nSection: Van"]);
  });

  test("has emoji marks, optional tasks, footnotes and front matter", () => {
    const text = "---\nid: roadmap\ntitle: Roadmap\n---\n- [✔️] Mix\n- [✅] Knead\n- [ ]* Glaze\n- [1] A source";
    expect(planOf(text, "roadmap.md").records.map(({ title, status }) => `${title} ${status}`)).toEqual([
      "Mix done",
      "Knead done",
      "Glaze queued",
    ]);
  });
});

describe("a GitHub issue's body", () => {
  const url = (number) => `https://github.com/example/bakery/issues/${number}`;
  const third = (body) =>
    planOf(JSON.stringify(["", "", body].map((body, at) => ({ url: url(at + 1), title: "A", body })))).records.find(
      ({ id }) => id.endsWith("#3"),
    );

  test.each([
    ["Depends on #1 (the oven), and #2 (flour)", [1, 2]],
    [`Blocked by ${url(1)}, [flour](${url(2)})`, [1, 2]],
    ["## Depends on\n\n- #1\n- [ ] #2 flour\n\n## Related\n- #4", [1, 2]],
    ["Depends on #1, unlike #2", [1]],
    ["Depends on: #1\n\nSee also\n- #2", [1]],
    ["Blocked by:\n- #1\n\nBlocks:\n- #2", [1]],
    ["```\nDepends on #1\n```", []],
    ["## Dependencies\n- Requires: #2 (flour comes first)", [2]],
    ["Bake it. This issue is blocked on issue #1 & #2.", [1, 2]],
    ["**Prerequisites**\n- The oven (#1)\n- Related to #2", [1]],
    ["### Dependencies\n- Blocks:\n  - #2\n- ⛔ **Needs:** GH-1", [1]],
    ["It no longer depends on #1. #2 depends on #1.\n~~Requires #2~~\n<!-- Depends on #1 -->", []],
    ["Requires a fix like that in #1", []],
  ])("%j waits for %j", (body, numbers) => {
    expect(third(body).dependsOn).toEqual(numbers.map((number) => `example/bakery#${number}`));
  });

  test.each([
    ["**Acceptance Criteria:**\n- It rises\n\n**Notes**\nRye", "- It rises"],
    ["Acceptance criteria:\n- It rises\n## Notes\nRye", "- It rises"],
    ["**Acceptance criteria**: It rises", "It rises"],
    ["## 3. Acceptance criteria\n**Rye**\n- It rises", "**Rye**\n- It rises"],
    ["Acceptance criteria\n---\nIt rises", "It rises"],
    ["### Acceptance criteria\r\n\r\n_No response_", undefined],
  ])("%j has the criteria %j", (body, criteria) => {
    expect(third(body).criteria).toBe(criteria);
  });
});

test("a list of issues may come in an envelope", () => {
  const issues = [{ id: "a", title: "A", status: "closed" }];
  expect(edgesOf(planOf(JSON.stringify({ issues, total: 1 })))).toEqual([["a", "done", undefined]]);
});

test("Task Master's list alone keeps its subtasks", () => {
  const tasks = [{ id: 1, title: "A", subtasks: [{ id: 1, title: "B" }] }];
  expect(planOf(JSON.stringify(tasks))).toEqual(planOf(JSON.stringify({ tasks })));
});
