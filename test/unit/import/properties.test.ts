import * as fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../../client/common/user-error.ts";
import { FORMATS } from "../../../client/importers/backlog.ts";
import { toBatches } from "../../../client/importers/batches.ts";
import { isOpen, LIMITS, operations } from "../../../client/sdk/index.ts";
import { findCycle } from "../../../worker/rules/tasks/cycles.ts";
import { validate } from "../../../worker/runtime/validate.ts";
import { fixtureText, planOf, rows } from "./support.ts";

const RUNS = { numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };

/** Judges a plan by the board's own schema and cycle rule. */
function expectImportable({ records }) {
  const places = new Map(records.map(({ id }, index) => [id, index + 1]));
  expect(places.size).toBe(records.length);
  const tasks = records.map(({ status, parent, dependsOn }, index) => {
    const edges = { parent: places.get(parent) ?? null, dependsOn: dependsOn.map((id) => places.get(id)) };
    for (const id of parent === undefined ? dependsOn : [parent, ...dependsOn])
      expect(places.get(id)).toBeLessThan(index + 1);
    if (edges.parent && isOpen(status)) expect(isOpen(records[edges.parent - 1].status)).toBe(true);
    return { id: index + 1, status, duplicateOf: null, ...edges };
  });
  expect(findCycle(tasks)).toBeUndefined();
  for (const batch of toBatches(records, "test")) {
    const body = JSON.stringify(batch);
    expect(Buffer.byteLength(body)).toBeLessThan(LIMITS.bodyBytes);
    validate(operations.importTasks.input, JSON.parse(body));
  }
}

function expectPlanOrMessage(content, name, format) {
  let plan;
  try {
    plan = planOf(content, name, { format });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    expect(error.message).toMatch(/^[A-Z].{8,}/);
    return;
  }
  expectImportable(plan);
}

const ODD = [
  '"',
  ",",
  ";",
  "\n",
  "\r",
  "\t",
  "{",
  "}",
  "[",
  "]",
  ":",
  "- [ ] ",
  "---\n",
  "```",
  "#",
  "\\",
  "@",
  "&a ",
  "*a",
  "\u00a0",
  "😀",
];
const noise = fc.oneof(
  fc.constantFrom(...ODD, "\\u0000", "\\ud800", "__proto__", "null"),
  fc.string({ unit: "binary", maxLength: 4 }),
);
const SAMPLES = {
  beads: "issues.jsonl",
  taskmaster: "tasks.json",
  "backlog-md": "backlog/tasks/task-4 - Proof-the-dough.md",
  github: "github.json",
  checklist: "todo.md",
  csv: "tasks.csv",
  ralph: "stories.json",
  trello: "trello.json",
};

test.each(FORMATS)("a damaged %s file gives a plan that the board takes, or a message", (format) => {
  const clean = fixtureText(SAMPLES[format]);
  const edits = fc.array(fc.tuple(fc.nat(clean.length), fc.nat(12), noise), { maxLength: 6 });
  const property = fc.property(edits, fc.boolean(), (changes, detect) => {
    const text = changes.reduce((now, [at, cut, insert]) => now.slice(0, at) + insert + now.slice(at + cut), clean);
    expectPlanOrMessage(text, "", detect ? undefined : format);
  });
  fc.assert(property, RUNS);
});

test("any text in any format gives a plan or a message", () => {
  const content = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json(),
    fc.array(noise).map((parts) => parts.join("")),
  );
  fc.assert(
    fc.property(content, fc.constantFrom(undefined, ...FORMATS), (bytes, format) =>
      expectPlanOrMessage(bytes, "", format),
    ),
    RUNS,
  );
});

test("any JSON in any field gives a plan or a message", () => {
  const names =
    "id number url title description body status state priority labels dependencies parent subtasks comments defer_until blockedBy subIssues close_reason acceptance_criteria passes steps idList";
  const odd = fc.constantFrom(
    "\0",
    "\ud800",
    " ",
    "\u00a0",
    "constructor",
    "x".repeat(70_000),
    "9999-12-31T23:59-23:00",
    1e300,
  );
  const record = fc.dictionary(
    fc.constantFrom(...names.split(" ")),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), odd, fc.array(odd, { maxLength: 2 })),
  );
  const property = fc.property(fc.array(record, { maxLength: 3 }), (records) => {
    expectPlanOrMessage(JSON.stringify(records), "", "beads");
    expectPlanOrMessage(JSON.stringify(records), "", "github");
    expectPlanOrMessage(JSON.stringify({ tasks: records }), "", "taskmaster");
    expectPlanOrMessage(JSON.stringify({ features: records }), "", "ralph");
    expectPlanOrMessage(JSON.stringify({ lists: records, cards: records }), "", "trello");
  });
  fc.assert(property, RUNS);
});

test("any graph is repaired with no record lost, no status changed and every dropped edge reported", () => {
  const id = fc.constantFrom(..."abcdefgh").map((letter) => `${letter}1`);
  const edges = (maxLength) => fc.uniqueArray(id, { maxLength });
  const issue = fc.record({
    status: fc.constantFrom("queued", "queued", "proposed", "done", "cancelled"),
    on: edges(3),
    under: edges(2),
  });
  const property = fc.property(
    fc.array(fc.tuple(id, issue), { minLength: 1, maxLength: 12, size: "max" }),
    (issues) => {
      const plan = planOf(rows(issues.map(([id, fields], index) => [id, { ...fields, title: `${index}` }])));
      expectImportable(plan);
      const statuses = plan.records.toSorted((a, b) => a.title - b.title).map(({ status }) => status);
      expect(statuses).toEqual(issues.map(([, { status }]) => status));
      const kept = plan.records.flatMap(({ parent = [], dependsOn }) => [parent, dependsOn].flat());
      const dropped = plan.notes.filter(({ kind }) => /dangling|parent|cycle/.test(kind));
      expect(kept.length + dropped.length).toBe(issues.flatMap(([, { on, under }]) => [...on, ...under]).length);
    },
  );
  fc.assert(property, RUNS);
});
