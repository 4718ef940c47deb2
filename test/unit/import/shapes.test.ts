// Backlogs in the shapes that people keep them, where a misread would queue finished work or lose its order.
import { truncateSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { findBacklogs } from "../../../client/importers/folder.ts";
import { readBacklog } from "../../../client/importers/read.ts";
import { beads, edgesOf, fixtureText, folderWith, notesOf, planOf } from "./support.ts";

const _ = undefined;
const statuses = (...args) =>
  planOf(...args)
    .records.map(({ status }) => status)
    .join(" ");
const json = JSON.stringify;

/** Each record's first word, with those of its dependencies. */
function order(text) {
  const { records } = planOf(text, "tasks.md");
  const word = (wanted) => records.find(({ id }) => id === wanted).title.split(" ")[0];
  return records.map(({ id, dependsOn }) => [id, ...dependsOn].map(word).join("<")).join(" ");
}

describe("a loop's JSON list", () => {
  test("keeps its order, steps, criteria and edges", () => {
    const plan = planOf(fixtureText("stories.json"));
    expect([plan.format, ...edgesOf(plan)]).toEqual([
      "ralph",
      ["S-1", "done", _],
      ["S-2", "queued", _],
      ["S-3", "queued", _, "S-2"],
    ]);
    expect(plan.records[1]).toMatchObject({
      outcome: "It is warm by five.\n\n## Steps\n\n- Open the valve\n- Light it",
      criteria: "- It reaches 220 °C",
    });
  });

  const pair = [
    { description: "Mix", passes: true },
    { description: "Bake", steps: ["Heat"], passes: false },
  ];
  test.each([
    [pair],
    [{ tasks: pair }],
    [{ features: { bread: [pair[0]], cake: [pair[1]] } }],
    [{ features: { mix: pair[0], bake: pair[1] } }],
    [{ prd: { stories: pair } }],
    [{ phases: [{ name: "One", tasks: pair }] }],
    [{ steps: pair }],
    [
      {
        todos: [
          { text: "Mix", done: "yes" },
          { text: "Bake", done: null },
        ],
      },
    ],
  ])("%j has one done and one open", (file) => {
    expect([planOf(json(file)).format, statuses(json(file))]).toEqual(["ralph", "done queued"]);
  });

  test.each([
    [{ passes: "partly" }, "proposed"],
    [{ passes: false, status: "done" }, "proposed"],
    [{ passes: false, blocked: true }, "proposed"],
    [{ passes: false, isImplemented: true }, "proposed"],
    [{ passes: false, waitsFor: ["S-1"] }, "proposed"],
    [{ passes: false, isImplemented: false, waitsFor: [], estimatedCompletion: "May" }, "queued"],
    [{ passes: true, status: "pending" }, "done"],
  ])("%j is %s", (fields, status) => {
    expect(statuses(json({ userStories: [{ title: "Mix", ...fields }] }))).toBe(status);
  });

  test("--column maps a field", () => {
    const file = json({ userStories: [{ title: "Mix", isImplemented: true }] });
    expect(planOf(file).notes[0].detail).toContain("--column 'isImplemented=done'");
    expect(statuses(file, "", { column: [["isImplemented", "done"]] })).toBe("done");
  });

  test("a file that two formats fit names both", () => {
    const file = json({ tasks: [{ id: 1, title: "Mix", passes: true, testStrategy: "Taste it" }] });
    expect(() => planOf(file)).toThrow(/--format ralph or --format taskmaster/);
    expect(statuses(file, "", { format: "taskmaster" })).toBe("done");
  });
});

test("a Trello board", () => {
  const plan = planOf(fixtureText("trello.json"));
  expect(plan.records.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "c1 queued",
    "c2 cancelled",
    "c3 proposed",
    "c4 done",
    "c5 cancelled",
  ]);
  expect(plan.records[0]).toMatchObject({
    labels: ["dough"],
    outcome: "By hand.\n\n## Steps\n\n- [x] Weigh\n\n## Comment\n\nGently.",
  });
  expect(notesOf(plan)).toEqual(["unknown_status c3"]);
  expect(planOf(fixtureText("trello.json"), "", { status: { Rye: "queued" } }).records[2].status).toBe("queued");
});

describe("a tracker's CSV", () => {
  test.each([
    [
      "Title,Status,Canceled,Archived\nA,Todo,,\nB,Todo,,Fri Sep 11 2026 10:00:00 GMT+0000 (GMT)\nC,Triage,,\nD,Done,,2026-09-01",
      "queued cancelled proposed done",
    ],
    [
      "Card Name,List Name,Archived,Due Complete,Checklist Item Completed Count\nA,To Do,false,false,2\nB,Done,false,,\nC,Doing,true,,\nD,Rye,false,,",
      "queued done cancelled proposed",
    ],
    ["Name,Section/Column,Completed At\nA,Bread,\nB,Done,\nC,Icebox,", "queued done proposed"],
    [
      "Zusammenfassung;Status;Lösung\nA;Zu erledigen;\nB;Fertig;Fertig\nC;Geschlossen;Duplikat",
      "queued done cancelled",
    ],
    ["Title,Status,Time to complete,Signed off as done\nA,Open,3d,no\nB,Open,,yes", "queued proposed"],
    ["```csv\nTitle,Id,Status,Hours\nA,1,Done,2\nTotal,,,2\n```\n", "done"],
    ["Title,Stage\nA,Shipped\nB,", "proposed queued"],
    ["Title,Tila\nA,Done\nB,Done\nC,Open", "proposed proposed proposed"],
    ["Title,Valmis\nA,x\nB,", "proposed queued"],
    ["Key,Title,Odottaa\nB-1,A,\nB-2,B,B-1", "queued proposed"],
    ["Id,Title,Depends on\n1,A,\n2,B,the lease is signed\n3,C,SHOP-9", "queued proposed queued"],
    [
      "Title,Status,Status Category Changed,Estimated completion,Completed by,SLA Status\nA,Open,1/Jan/27,May,Kim,Fine",
      "queued",
    ],
  ])("%j is %s", (text, expected) => expect(statuses(text, "a.csv")).toBe(expected));

  test.each([
    "Résumé,Clé de ticket,État,Lien du ticket entrant (Blocks)\nA,B-1,Terminé(e),\nB,B-2,À faire,B-1",
    "Resumen,Clave de incidencia,Estado,Enlace de incidencia saliente (Blocks)\nA,B-1,Finalizada,B-2\nB,B-2,Tareas por hacer,",
  ])("%j keeps its link", (text) => {
    expect(edgesOf(planOf(text))).toEqual([
      ["B-1", "done", _],
      ["B-2", "queued", _, "B-1"],
    ]);
  });

  test("--column maps what is left, in either order", () => {
    const text = "Avain,Otsikko,Tila,Odottaa\nB-1,A,Done,\nB-2,B,Open,B-1";
    expect(() => planOf(text)).toThrow(/"Avain", "Otsikko", "Tila", "Odottaa".*--column/);
    const column = [
      ["Avain", "id"],
      ["title", "Otsikko"],
      ["tila", "status"],
      ["Odottaa", "depends-on"],
    ];
    expect(edgesOf(planOf(text, "", { column }))).toEqual([
      ["B-1", "done", _],
      ["B-2", "queued", _, "B-1"],
    ]);
    expect(() => planOf(text, "", { column: [...column, ["Tial", "status"]] })).toThrow(/Tial=status names none/);
    expect(statuses("Title,Stage\nA,One", "a.csv", { column: [["Stage", "ignore"]] })).toBe("queued");
  });
});

describe("a numbered plan", () => {
  test("spec-kit's runs in order, but for [P] neighbours under one heading", () => {
    const text = `## Setup\n- [ ] T001 Weigh\n## Mix\n- [ ] T002 [P] [US1] Flour\n- [ ] T003 [US1] [P] Water\n- [ ] T004 Knead
      \n## Bake\n- [ ] T005 [P] Heat\n## Sell\n- [ ] T006 [P] Open (depends on T001-T002)\n## Notes\n- Phase 2 needs phase 1`;
    expect(order(text)).toBe("T001 T002<T001 T003<T001 T004<T002<T003 T005<T004 T006<T005<T001<T002");
  });

  test("a step that is done or struck out does not break the order", () => {
    expect(order("- [ ] T1 A\n- [x] T2 B\n- [-] T3 C\n- [ ] T4 D")).toBe("T1 T2<T1 T3 T4<T2<T1");
  });

  test("a box with no number has no place in it", () => {
    expect(statuses("- [ ] T1 A\n- [ ] T2 B\n## Review\n- [ ] All tasks name a file")).toBe("queued queued proposed");
  });

  test.each(["  ", ""])("Kiro's task is done with its subtasks, indented by %j", (indent) => {
    const text =
      "- [ ] 1. Mix\n_- [x] 1.1 Weigh\n_- [x] 1.2 Stir\n- [ ] 2. Bake\n_- [-] 2.1 Heat\n_- [ ]* 2.2 Glaze".replaceAll(
        "_",
        indent,
      );
    expect([statuses(text), order(text)]).toEqual([
      "done done done queued queued queued",
      "1. 1.1 1.2<1.1 2.<1. 2.1 2.2<2.1",
    ]);
  });

  test("no-break spaces change nothing", () => {
    const text = "## Bread\n- [ ] 1. Mix\n- [ ] 2. Bake";
    expect(edgesOf(planOf(text.replace(/(#|\.) /g, "$1\u00a0")))).toEqual(edgesOf(planOf(text)));
  });

  test("other lists have no order", () => {
    expect(order("1. [ ] Mix\n2. [ ] Bake")).toBe("Mix Bake");
    expect(order("- [ ] 2.0 release\n- [ ] 2.1 release")).toBe("2.0 2.1");
  });
});

describe("a to-do file", () => {
  test.each([
    [
      "# TODO\n- A\n* B\n\n## Done\n1. C\n## Someday\n- D\n## Won't do\n- E\n## Notes\n- F",
      "queued queued done proposed cancelled",
    ],
    [
      "- A (done)\n- ✅ B\n- DONE: C\n- ~~D~~\n- E - blocked\n- F (the new one)\n  - a note",
      "done done done cancelled proposed queued",
    ],
    ["- To do:\n  - A\n- Done:\n  - B", "queued done"],
    [
      "## ✅ Recently completed (2026)\n### Shop\n- A\n## Phase 2 - done\n- B\n## Definition of done\n- C",
      "done done queued",
    ],
    [
      "## Done\n- [ ] A\n- [x] B\n## Ideas\n- [ ] C\n## ✅ Tasks\n- [ ] D\n- [?] E",
      "proposed done proposed queued proposed",
    ],
    ["## Done\n### Testing\n- A\n### Remaining\n- B", "done queued"],
    [
      "- [ ] A ✅\n- [ ] ~~B~~ (not needed)\n- [ ] C (blocked: no lease)\n- [ ] D (the fixed one)",
      "proposed proposed proposed queued",
    ],
    ["- [-] A\n  - [ ] B", "cancelled proposed"],
    [
      "<details>\n- [ ] A\n</details>\n\n<!--\n- [ ] B\n-->\n- [x] C\n      ```\n      - [ ] D\n      ```",
      "queued done",
    ],
    ["# Plan\nText.\n\n| Task | Status |\n|---|:-:|\n| A | Done |\n| B | To do |\n\nMore, text.", "done queued"],
  ])("%j is %s", (text, expected) => expect(statuses(text, "TODO.md")).toBe(expected));

  test.each([
    ["README.md", "# Oven\nIt is:\n- fast\n- small"],
    ["tasks.md", "### T-1 Mix\n- **Files**: a.ts\n- **Status**: Done"],
  ])("the bullets of %s are not taken for tasks", (name, text) => {
    expect(() => planOf(text, name)).toThrow(/--format checklist/);
  });

  test("ids are those that the first release made", () => {
    expect(planOf(fixtureText("todo.md")).records.map(({ id }) => id)).toEqual([
      "paint-the-café-front-07ca4232",
      "buy-paint-92bcd764",
      "sweep-4a0a91c7",
      "neon-sign-8fe68ea0",
      "sweep-0048d59a",
    ]);
  });
});

test("of beads' lines for one id, the newest wins", () => {
  const line = (status, day) => ["a", { status, updated_at: `2026-09-0${day}T08:00:00.123456789-07:00` }];
  expect(edgesOf(planOf(beads([line("open", 1), line("closed", 3), line("open", 2)])))).toEqual([["a", "done", _]]);
  expect(
    statuses(
      beads([
        ["a", {}],
        ["a", { status: "closed" }],
      ]),
    ),
  ).toBe("done");
});

test("a Task Master subtask waits on its sibling, or else on the top-level task of that number", () => {
  const subtasks = [
    { id: 1, title: "A" },
    { id: 2, title: "B", dependencies: [1, 11] },
  ];
  const tasks = [
    { id: 1, title: "C" },
    { id: 2, title: "D", subtasks },
    { id: 11, title: "E" },
  ];
  expect(planOf(json({ tasks })).records.at(-1).dependsOn).toEqual(["master:2.1", "master:11"]);
});

test("a GitHub label can hold an open issue back", () => {
  const issues = ["bug", "status:blocked", "on hold", "wontfix", "status: with legal", "status: in progress"].map(
    (name, index) => ({ number: index + 1, title: "A", labels: [{ name }] }),
  );
  expect(statuses(json(issues))).toBe("queued proposed proposed cancelled proposed queued");
});

test("input past a limit is refused", async () => {
  const nested = (levels) => Array.from({ length: levels }, (_, level) => `${"  ".repeat(level)}- [ ] A`).join("\n");
  expect(planOf(nested(30)).records).toHaveLength(30);
  const chain = beads(Array.from({ length: 50 }, (_, index) => [`n${index}`, { under: [`n${index + 1}`] }]));
  for (const text of [nested(50), chain, "[".repeat(50_000) + "]".repeat(50_000)])
    expect(() => planOf(text)).toThrow(/deeper than the limit of 40/);
  const path = join(folderWith({ "big.csv": "" }), "big.csv");
  truncateSync(path, 2 ** 31);
  await expect(readBacklog(path)).rejects.toThrow(/over the limit of 64 MB/);
});

test("a repository's backlogs are found, and a tracker comes before a list", async () => {
  const files = {
    "todo.md": "- A",
    ".kiro/specs/oven/tasks.md": "- [ ] 1. A",
    ".beads/issues.jsonl": beads({ a: {} }),
  };
  const folder = folderWith(files);
  expect(findBacklogs(folder).map(({ path }) => relative(folder, path))).toEqual([
    ".beads/issues.jsonl",
    "todo.md",
    ".kiro/specs/oven/tasks.md",
  ]);
  expect((await readBacklog(folder)).format).toBe("beads");
  expect((await readBacklog(folderWith({ "TODO.md": "- A", "README.md": "Hi" }))).format).toBe("checklist");
});
