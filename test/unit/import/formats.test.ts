import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planImport } from "../../../client/importers/plan.ts";
import { readBacklog } from "../../../client/importers/read.ts";
import { edgesOf, fixture, fixtureText, folderWith, notesOf, planOf } from "./support.ts";

const read = async (name, options) => planImport(await readBacklog(fixture(name), options));
const _ = undefined;

test("beads", async () => {
  const plan = await read("issues.jsonl");
  expect(edgesOf(plan)).toEqual([
    ["oven-a1", "queued", _],
    ["oven-b2", "done", _],
    ["oven-c3", "queued", "oven-a1", "oven-b2"],
    ["oven-d4", "proposed", _],
  ]);
  expect(plan.records).toMatchObject([
    { outcome: "The oven starts by itself.", priority: 1, labels: ["kitchen"] },
    { outcome: _, summary: "It uses NTP." },
    { priority: 0, criteria: "It rings once.", original: fixtureText("issues.jsonl").split("\n")[1] },
    { notBefore: "2027-01-04T08:00:00.000Z" },
  ]);
  expect(plan.records[2].outcome).toMatch(/café buzzer.*Not after 22:00.*Comment by baker\n\nLouder/s);
  expect(notesOf(plan)).toEqual(["not_a_task line 6", "tombstone oven-e5"]);
});

test("beads as `bd list --json` prints it, and with a merge's markers and a cut-off line", () => {
  const listed = [
    { id: "a", title: "A" },
    { id: "b", title: "B", pinned: true, dependencies: [{ id: "a", dependency_type: "blocks" }] },
  ];
  expect(edgesOf(planOf(JSON.stringify(listed, null, 2)))).toEqual([
    ["a", "queued", _],
    ["b", "proposed", _, "a"],
  ]);
  const damaged = planOf('<<<<<<< HEAD\n{"id":"a","title":"A"}\n=======\n>>>>>>> main\n{"id":"b","tit', "issues.jsonl");
  expect([damaged.records.length, damaged.notes.length, damaged.notes[3].detail]).toEqual([
    1,
    4,
    'not valid JSON: {"id":"b","tit',
  ]);
});

test("Task Master, tagged", async () => {
  const plan = await read("tasks.json");
  expect(edgesOf(plan)).toEqual([
    ["master:1", "done", _],
    ["master:2", "queued", _, "master:1"],
    ["master:2.1", "queued", "master:2"],
    ["master:2.2", "proposed", "master:2", "master:2.1"],
    ["master:3", "cancelled", _, "master:2.2"],
    ["rye:1", "queued", _],
  ]);
  expect(plan.records[1]).toMatchObject({
    outcome: "Enough for two loaves.\n\n## Details\n\nKnead for ten minutes.",
    criteria: "It springs back.",
    labels: ["master"],
  });
  expect(plan.records.map(({ priority }) => priority)).toEqual([1, 3, 3, 3, _, _]);
});

test("Task Master's legacy file has the ids that it will have once tagged", async () => {
  const legacy = JSON.stringify(JSON.parse(fixtureText("tasks.json")).master);
  expect(edgesOf(planOf(legacy))).toEqual(edgesOf(await read("tasks.json")).slice(0, 5));
});

test("under two Task Master parents with one id, each subtask keeps its own parent and sibling", () => {
  const parent = (title) => ({
    id: 1,
    title,
    subtasks: [
      { id: 1, title: `${title} a` },
      { id: "1.2", title: `${title} b`, dependencies: [1] },
    ],
  });
  const [, , , second, a, b] = planOf(JSON.stringify({ tasks: [parent("First"), parent("Second")] })).records;
  expect([second.title, a.parent, b.parent, b.dependsOn]).toEqual(["Second", second.id, second.id, [a.id]]);
});

test("Backlog.md", async () => {
  const plan = await read("backlog");
  expect(edgesOf(plan)).toEqual([
    ["task-1", "done", _],
    ["task-4", "queued", _, "task-1"],
    ["task-4.10", "queued", "task-4"],
    ["draft-1", "proposed", _],
    ["task-2", "cancelled", _],
  ]);
  expect(plan.records[1]).toMatchObject({ priority: 1, labels: ["dough", "café"], criteria: "- [ ] #1 It doubles" });
  expect(plan.records[1].outcome).toMatch(/^## Description.*12 °C\.$/s);
  expect(plan.records[2].title).toBe("Cover it: a damp cloth");
  expect(plan.notes.map(({ kind }) => kind)).toEqual(["not_a_task", "invalid_yaml", "invalid_yaml"]);
  expect((await read("backlog/tasks")).records).toHaveLength(2);
});

test("a project's folder with several backlogs needs --format", async () => {
  await expect(read(".")).rejects.toThrow(/beads in .* taskmaster in .* backlog-md in .* --format/);
  expect((await read(".", { format: "taskmaster" })).records).toHaveLength(6);
});

test("GitHub issues", async () => {
  const plan = await read("github.json");
  expect(edgesOf(plan)).toEqual([
    ["example/bakery#6", "proposed", _],
    ["example/bakery#7", "done", _],
    ["example/bakery#8", "cancelled", _],
    ["example/bakery#9", "queued", "example/bakery#6", "example/bakery#7"],
  ]);
  expect(plan.records[3]).toMatchObject({
    priority: 1,
    labels: ["bug", "priority: high"],
    criteria: "- [ ] Slices are 12 mm",
  });
  expect(plan.records[3].outcome).toMatch(/See #8\.\n\n## Comment by baker\n\nRye too/);
  expect(plan.notes).toEqual([
    { kind: "dangling_dependency", at: "example/bakery#9", detail: "depends on example/mill#7" },
  ]);
});

test("GitHub issues listed with few fields", () => {
  const child = { number: 2, url: "https://github.com/example/bakery/issues/2" };
  const issues = [
    { number: 2, closed: true },
    { number: 1, title: "A", subIssues: { nodes: [child] } },
  ];
  expect(edgesOf(planOf(JSON.stringify(issues)))).toEqual([
    ["#1", "queued", _],
    ["#2", "done", "#1"],
  ]);
});

test("a Markdown checklist", async () => {
  const { records, notes } = await read("todo.md");
  const titleOf = (wanted) => records.find(({ id }) => id === wanted)?.title;
  expect(records.map(({ title, status, parent, labels }) => [title, status, titleOf(parent), ...labels])).toEqual([
    ["Paint the café front", "queued", _, "Shop"],
    ["Buy paint", "done", "Paint the café front", "Shop"],
    ["Sweep", "queued", "Paint the café front", "Shop"],
    ["Neon sign", "cancelled", _, "Shop"],
    ["Sweep", "queued", _, "Kitchen"],
  ]);
  expect(records[0].outcome).toBe("Paint the café front\n\nGreen, as on the bags.\n\nSection: Bakery > Shop");
  expect(notes.map(({ at }) => at)).toEqual(["line 3", "line 12", "line 18", "line 19", "line 20"]);

  const edited = fixtureText("todo.md").replace("- [ ] Paint", "- [ ] Wash\n- [x] Paint");
  expect(
    planOf(edited)
      .records.slice(1)
      .map(({ id }) => id),
  ).toEqual(records.map(({ id }) => id));
});

test("CSV", async () => {
  const plan = await read("tasks.csv");
  expect(edgesOf(plan)).toEqual([
    ["1", "done", _],
    ["2", "queued", _, "1"],
    ["3", "proposed", "2"],
    ["4", "cancelled", _, "1", "3"],
  ]);
  expect(plan.records).toMatchObject([
    { labels: ["buying", "weekly"], priority: 1 },
    { priority: 1, notBefore: "2027-01-04T00:00:00.000Z", outcome: "Doors open at 7, coffee at 7:05." },
    { outcome: 'Says "early riser" on the card.\n\n## Other columns\n\n- Owner: Night shift' },
    { outcome: _ },
  ]);
  expect(plan.notes).toEqual([]);
});

test("CSV as other trackers export it", () => {
  const repeatedHeadings = planOf(
    "Summary,Issue key,Issue id,Status,Resolution,Labels,Labels,Parent,Outward issue link (Blocks)\n" +
      "Epic,B-1,101,Open,,,,,\nOne,B-2,102,Open,,a,b,101,B-3\nTwo,B-3,103,Done,Won't Do,,,,",
  );
  expect(edgesOf(repeatedHeadings)).toEqual([
    ["B-1", "queued", _],
    ["B-2", "queued", "B-1"],
    ["B-3", "cancelled", _, "B-2"],
  ]);
  expect(repeatedHeadings.records[1].labels).toEqual(["a", "b"]);
  const byTitle = planOf(
    'Task ID,Completed At,Name,Parent task\n7,,"Plan, then act",\n8,2026-01-02,Plan,"Plan, then act"',
  );
  expect(edgesOf(byTitle)).toEqual([
    ["7", "queued", _],
    ["8", "done", "7"],
  ]);
  expect(planOf("Task,Done\nA,TRUE\nB,\nC,no").records.map(({ status }) => status)).toEqual([
    "done",
    "queued",
    "queued",
  ]);
});

describe("files as people save them", () => {
  const SAVED = {
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "CR alone": (text) => text.replaceAll("\n", "\r"),
    "blank lines at the end": (text) => `${text}\n\n`,
  };
  const FILES = [
    "issues.jsonl",
    "tasks.json",
    "github.json",
    "todo.md",
    "tasks.csv",
    "stories.json",
    "trello.json",
    "backlog/tasks/task-4 - Proof-the-dough.md",
  ];
  const meaning = ({ format, records }) => [format, records.map(({ original, ...record }) => record)];

  test.each(Object.keys(SAVED))("with %s, and under any name", (how) => {
    for (const name of FILES) {
      const text = fixtureText(name);
      expect(meaning(planOf(SAVED[how](text))), name).toEqual(meaning(planOf(text, name)));
    }
  });

  const plain = "Id,Title,Status,Depends on\n1,Mix,Done,\n2,Bake,To do,1\n";
  test.each([
    ["semicolons", plain.replaceAll(",", ";")],
    ["tabs", plain.replaceAll(",", "\t")],
    ["a sep line", `sep=;\n${plain.replaceAll(",", ";")}`],
    ["title rows", `Tasks of the bakery,,,\nName:,Spring\n\n${plain}`],
    ["blank rows", plain.replaceAll("\n", "\n,,,\n\n")],
    ["other letter case", plain.replace(/^.*/, (line) => line.toUpperCase()).replace("Done", "DONE")],
    ["spaces", plain.replaceAll(",", " , ")],
    ["a repeated header and a total", `${plain}Id,Title,Status,Depends on\nTotal,,,\n`],
    ["an id with an exponent", plain.replace("do,1", "do,1.0E+00")],
    ["full-width digits", plain.replace("do,1", "do,１")],
    ["a whole number as a decimal", plain.replace("do,1", "do,1.0")],
  ])("CSV with %s", (_how, text) => {
    expect(meaning(planOf(text, "tasks.csv"))).toEqual(meaning(planOf(plain)));
  });

  test.each([
    [" \n", /It is empty/],
    ["Dear diary", /It is not a Markdown list/],
    ['{\n"tasks": [\n{"id": 1}\n{"id": 2}\n]}', /not valid JSON.*line 4/],
    ['[{"number": 1}]', /no titles.*gh issue list --json/],
    ["Title,Status\nMix, knead,open", /Line 2 has 3 cells and the header has 2/],
    ['Title,Status\n"Mix,open', /not valid CSV.*Quote Not Closed/],
    ["Title,Not before\n\nMix,01/02/2027", /Line 3 has "01\/02\/2027".*2027-01-04/],
    ["Title,Not before\nMix,2027-02-30", /Line 2 has "2027-02-30"/],
  ])("%j gets a message that names the cause", (content, message) => {
    expect(() => planOf(content)).toThrow(message);
  });

  test("a row is not taken for the header of a table that has no title column", () => {
    expect(() => planOf("Id,Status\n1,To Do\n2,Done", "tasks.csv")).toThrow(
      /no column called Title.*"Id", "Status".*--column/,
    );
  });

  test("a date may have slashes when its year comes first", () => {
    expect(planOf("Title,Not before\nMix,2027/01/04").records[0].notBefore).toBe("2027-01-04T00:00:00.000Z");
  });

  test("a byte order mark is dropped, and another encoding is read when it is named", async () => {
    const text = "Title\ncafé";
    const files = {
      bom: `\uFEFF${text}`,
      latin: Buffer.from(text, "latin1"),
      wide: Buffer.from(`\uFEFF${text}`, "utf16le"),
    };
    const folder = folderWith(files);
    const title = async (name, encoding) => (await readBacklog(join(folder, name), { encoding })).entries[0].title;
    expect([await title("bom"), await title("latin", "windows-1252"), await title("wide", "utf-16le")]).toEqual([
      "café",
      "café",
      "café",
    ]);
    for (const name of ["latin", "wide"]) await expect(title(name)).rejects.toThrow(/not UTF-8 text.*--encoding/);
  });
});
