import { expect, test } from "vitest";
import { beads, edgesOf, notesOf, planOf, rows } from "./support.ts";

const _ = undefined;
const closed = { status: "closed" };

test.each([
  {
    name: "a dangling edge, also to a tombstone, is dropped",
    issues: { a: { on: ["gone", "t"], under: ["lost"] }, t: { status: "tombstone" } },
    edges: [["a", "queued", _]],
    notes: ["tombstone t", "dangling_parent a", "dangling_dependency a", "dangling_dependency a"],
  },
  {
    name: "a ring loses one edge, and what hangs on it none",
    issues: { x: { on: ["a"] }, a: { on: ["b"] }, b: { on: ["c"] }, c: { on: ["a"] } },
    edges: [
      ["c", "queued", _],
      ["b", "queued", _, "c"],
      ["a", "queued", _, "b"],
      ["x", "queued", _, "a"],
    ],
    notes: ["cycle c"],
  },
  {
    name: "a dependency on itself, its parent or its child goes, and the tree stays",
    issues: { b: { under: ["p"], on: ["p", "b"] }, a: { under: ["p"], on: ["b"] }, p: { on: ["a"] } },
    edges: [
      ["p", "queued", _],
      ["b", "queued", "p"],
      ["a", "queued", "p", "b"],
    ],
    notes: ["cycle b", "cycle b", "cycle p"],
  },
  {
    name: "a ring through two families loses a dependency",
    issues: { p: {}, q: {}, a: { under: ["p"], on: ["q"] }, b: { under: ["q"], on: ["p"] } },
    edges: [
      ["p", "queued", _],
      ["q", "queued", _],
      ["b", "queued", "q"],
      ["a", "queued", "p", "q"],
    ],
    notes: ["cycle b"],
  },
  {
    name: "a ring of parents is opened",
    issues: { a: { under: ["b"] }, b: { under: ["a"] } },
    edges: [
      ["b", "queued", _],
      ["a", "queued", "b"],
    ],
    notes: ["cycle b"],
  },
  {
    name: "an open child leaves a closed parent for its first open one",
    issues: { p: closed, q: {}, r: {}, a: { under: ["p", "q", "r"] }, b: { ...closed, under: ["p"], on: ["p"] } },
    edges: [
      ["p", "done", _],
      ["q", "queued", _],
      ["r", "queued", _],
      ["a", "queued", "q"],
      ["b", "done", "p", "p"],
    ],
    notes: ["closed_parent a", "extra_parent a"],
  },
  {
    name: "a dependency on a cancelled task is kept, and pointed out",
    issues: { a: { status: "cancelled" }, b: { on: ["A"] } },
    edges: [
      ["a", "cancelled", _],
      ["b", "queued", _, "a"],
    ],
    notes: ["cancelled_dependency b"],
  },
])("$name", ({ issues, edges, notes }) => {
  const plan = planOf(beads(issues));
  expect([edgesOf(plan), notesOf(plan)]).toEqual([edges, notes]);
});

test("every record with a repeated id becomes a task, and keeps its suffix when others are added", () => {
  const again = (...titles) => planOf(rows(titles.map((title) => ["a", { title }]))).records.map(({ id }) => id);
  const [first, second] = again("One", "Two");
  expect([first, second]).toEqual(["a", expect.stringMatching(/^a~\w{8}$/)]);
  expect(again("One", "New", "Two")[2]).toBe(second);
  expect(new Set(again("One", "One", "One", "One")).size).toBe(4);
});

test("an unknown status is proposed and reported, until the user says what it means", () => {
  const file = beads({ a: { status: "Signed off" } });
  expect([edgesOf(planOf(file)), notesOf(planOf(file))]).toEqual([[["a", "proposed", _]], ["unknown_status a"]]);
  expect(planOf(file, "", { status: { "signed-off": "done" } })).toMatchObject({
    records: [{ status: "done" }],
    notes: [],
  });
});

test("of too many dependencies, the open ones are kept", () => {
  const done = Array.from({ length: 200 }, (_, index) => [`d${index}`, closed]);
  const plan = planOf(beads([...done, ["open", {}], ["last", { on: [...done.map(([id]) => id), "open"] }]]));
  expect(plan.records.at(-1).dependsOn).toHaveLength(200);
  expect([plan.records.at(-1).dependsOn[0], notesOf(plan)]).toEqual(["open", ["too_long last"]]);
});

test("a ring longer than the call stack is ordered", () => {
  const ring = Array.from({ length: 20_000 }, (_, index) => [`n${index}`, { on: [`n${(index + 1) % 20_000}`] }]);
  const plan = planOf(beads(ring));
  expect([plan.records[0].id, plan.records.at(-1).id, plan.notes.length]).toEqual(["n19999", "n0", 1]);
});
