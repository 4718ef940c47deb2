import { expect, test } from "vitest";
import { planOf } from "./support.ts";

const statusesOf = (text, name = "TODO.md", options = {}) =>
  planOf(text, name, options).records.map(({ status }) => status);
const cases = (table) => Object.entries(table).flatMap(([status, texts]) => texts.map((text) => [text, status]));

test.each(
  cases({
    done: ["Phase 4: DONE", "Phase 4: Complete", "DONE: ovens", "What's done", "Completed Milestones", "Sold [x]"],
    proposed: ["✅ Phase 3: Ovens", "~~Phase 5~~", "Not planned for now", "Completed ovens"],
    queued: ["Complete the checkout", "Orders: completed", "✅ To do", "Milestones", "Step 3: Archive"],
  }),
)("a plain bullet under %j is %s", (heading, status) => {
  expect(statusesOf(`## ${heading}\n- Mix`)).toEqual([status]);
});

test("a heading that only hints leaves an empty box open, and can be mapped", () => {
  expect(statusesOf("## ✅ Ovens\n- [ ] Mix")).toEqual(["queued"]);
  expect(statusesOf("## ✅ Ovens\n- Mix", "TODO.md", { status: { "✅ Ovens": "queued" } })).toEqual(["queued"]);
});

test.each(
  cases({
    done: ["Mix ✅ 2026-01-02", "Mix -> done", "Mix [x]", "Mix :white_check_mark:", "**✅ Mix**"],
    cancelled: ["<del>Mix</del>"],
    proposed: [
      ...["Mix: done", "Mix. Done.", "Fixed: the mixer", "Mix (fixed in 1.2)", "Mix — DONE (by hand)", "❌ Mix"],
      ...["[ ] Mix - BLOCKED: no flour", "[ ] <s>Mix</s>", "[ ] Mix\n  - **Status:** Done"],
    ],
    queued: [
      ...[
        "Mark an order as done",
        "Fixed prices for bread",
        "List completed orders",
        "[ ] Add a field: completed (boolean)",
      ],
      ...["[ ] Show a ✅ by each order", "[ ] Mix\n  - Status: in progress"],
    ],
  }),
)("the item %j is %s", (words, status) => {
  expect(statusesOf(`- ${words}`)).toEqual([status]);
});

test("what is folded away under a summary has the status that it names", () => {
  const text = "<details>\n<summary><b>Done</b></summary>\n\n- Mix\n\n</details>\n\n- Bake";
  expect(statusesOf(text)).toEqual(["done", "queued"]);
});

test("no task of a finished phase is queued", () => {
  const tasks = [{ title: "Mix" }, { title: "Bake", passes: false }, { title: "Sell", passes: true }];
  const { records } = planOf(JSON.stringify({ phases: [{ name: "One", status: "completed", tasks }] }));
  expect(Object.fromEntries(records.map(({ title, status }) => [title, status]))).toEqual({
    ...{ One: "done", Mix: "done", Bake: "proposed", Sell: "done" },
  });
});

test.each([
  { stories: [1, 2].map((id) => ({ id, title: `Bake ${id}` })), completedStories: [1] },
  { user_stories: [1, 2].map((id) => ({ id, story: `Bake ${id}`, is_complete: id === 1 })) },
])("the first story of %j is done", (file) => {
  expect(statusesOf(JSON.stringify(file), "prd.json")).toEqual(["done", "queued"]);
});
