import { renameSync } from "node:fs";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { githubBacklog } from "../../client/importers/formats/github.ts";
import { parseBacklog } from "../../client/importers/read.ts";
import { syncRecords } from "../../client/importers/sync/sync.ts";
import { isOpen } from "../../client/sdk/index.ts";
import { allPages } from "../../client/sdk/pages.ts";
import { startCli } from "../support/cli.ts";
import { folderWith, notesOf } from "../unit/import/support.ts";

let cli;
let projects = 0;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.stop());

/** A list with a project of its own on the shared board. */
function newList(name = "TODO.md") {
  const project = `p${++projects}`;
  const tasks = async () =>
    (await allPages((page) => cli.admin.listTasks({ project, ...page }))).flatMap((page) => page.tasks);
  const find = async (title) => (await tasks()).findLast((task) => task.title === title);
  return {
    ...{ project, tasks, find },
    sync: (text, { board = cli.admin, ...options } = {}) =>
      syncRecords(board, parseBacklog(text, name), { project, list: name, ...options }),
    shown: async () => (await tasks()).map(({ id: _id, title, status }) => `${title}: ${status}`),
    /** As a night does: on the board, and not in the user's copy of the list. */
    finish: async (title) => cli.admin.setImportStatus({ id: (await find(title)).id, status: "done" }),
  };
}

const boxes = (...items) => items.map((item) => (/^[-# ]/.test(item) ? item : `- [ ] ${item}`)).join("\n");

test("reworded and moved items are amended, ticked and deleted ones closed, and new ones added", async () => {
  const { sync, shown, find } = newList();
  await sync(
    boxes(
      "# Shop",
      "Fix the awnning",
      "Order 50 bags of flour",
      "Sweep",
      "Oil the door",
      "Hang a bell",
      "Wash up",
      "# Van",
      "Check the tyres",
    ),
  );
  const edited = boxes(
    "# Shop",
    "Paint",
    "Fix the awning",
    "Order 20 bags of flour",
    "- [x] Sweep",
    "~~Oil the door~~",
    "# Delivery",
    "Check the tyres",
    "  All four.",
    "# Done",
    "- [x] Hang a bell",
  );
  expect((await sync(edited)).created).toBe(1);
  expect(await shown()).toEqual([
    ...["Fix the awning: queued", "Order 20 bags of flour: queued", "Sweep: done", "Oil the door: cancelled"],
    ...["Hang a bell: done", "Wash up: cancelled", "Check the tyres: queued", "Paint: queued"],
  ]);
  expect(await find("Check the tyres")).toMatchObject({
    labels: ["Delivery"],
    contract: { outcome: expect.stringContaining("All four.") },
  });
  const { head } = await cli.admin.listEvents();
  expect(await sync(edited)).toMatchObject({ created: 0, steps: [] });
  expect((await cli.admin.listEvents()).head).toBe(head);
});

test("finished work that is still unticked is neither reopened nor doubled, however it is edited", async () => {
  const { sync, shown, finish } = newList();
  await sync(boxes("# Shop", "Fix the awnning"));
  await finish("Fix the awnning");
  for (const text of [
    ["# Shop", "Fix the awnning"],
    ["# Front", "Fix the awnning"],
    ["Fix the awning soon"],
    ["# Empty"],
    ["Fix the awning soon"],
  ]) {
    await sync(boxes(...text));
    expect(await shown(), text.join()).toEqual(["Fix the awnning: done"]);
  }
});

test("what may be finished work or new work waits for a person, on later syncs too", async () => {
  const { sync, shown, finish } = newList();
  await sync(boxes("Port the till to C++"));
  await finish("Port the till to C++");
  expect((await sync(boxes("Port the till to C#"))).notes).toMatchObject([{ kind: "maybe_finished" }]);
  await sync(boxes("Port the till to C#", "Sweep"));
  expect(await shown()).toEqual(["Port the till to C++: done", "Port the till to C#: proposed", "Sweep: queued"]);
});

test("an item that takes a finished one's place may be that one rewritten, and others are new work", async () => {
  const { sync, shown, finish } = newList();
  await sync(boxes("Mix", "Fix the awning", "Bake", "Oil the door", "Sell", "- [x] Weigh"));
  for (const title of ["Fix the awning", "Oil the door"]) await finish(title);
  await sync(boxes("Mix", "Stop rain dripping on customers", "Bake", "Sell", "Paint"));
  expect((await shown()).slice(6)).toEqual(["Stop rain dripping on customers: proposed", "Paint: queued"]);
});

test("an operator's edits and decisions stand, and the list's other edits arrive", async () => {
  const { sync, shown, find } = newList();
  await sync(boxes("# Shop", "Order 50 bags of flour", "Sweep", "- [>] Paint"));
  const { id } = await find("Order 50 bags of flour");
  await cli.admin.amend({ id, title: "Order rye", labels: ["Shop", "urgent"], priority: 0, reason: "Mine." });
  await cli.admin.cancel({ id: (await find("Sweep")).id });
  await cli.admin.approve({ id: (await find("Paint")).id });
  const { notes } = await sync(boxes("# Store", "Order 20 bags of flour", "Sweep", "- [>] Paint"));
  expect(notes.map(({ kind }) => kind)).toEqual(["finished", "edited_on_board"]);
  expect(await shown()).toEqual(["Order rye: queued", "Sweep: cancelled", "Paint: queued"]);
  expect(await find("Order rye")).toMatchObject({ priority: 0, labels: ["urgent", "Store"] });
});

test("a mass cancel is asked about first, and what the list cancelled comes back with its item", async () => {
  const { sync, shown } = newList();
  await sync(boxes("Mix", "Bake", "Sell"));
  expect((await sync(boxes("Mix"), { confirmCancel: () => false })).spared).toHaveLength(2);
  expect(await shown()).toEqual(["Mix: queued", "Bake: queued", "Sell: queued"]);
  await sync(boxes("Mix"), { confirmCancel: () => true });
  await sync(boxes("Mix", "Bake"));
  expect(await shown()).toEqual(["Mix: queued", "Bake: cancelled", "Sell: cancelled", "Bake: queued"]);
});

test("one list's sync leaves another's tasks alone, and a first box does not hide plain bullets", async () => {
  const { sync, shown } = newList();
  await sync(boxes("Open a café"), { list: "ROADMAP.md" });
  await sync("- Mix\n- Bake");
  await sync("- [x] Mix\n- Bake");
  expect(await shown()).toEqual(["Open a café: queued", "Mix: done", "Bake: queued"]);
});

test("a tick leaves submitted work to its checks", async () => {
  const { sync, shown, project } = newList();
  await sync(boxes("Mix"));
  const { client } = await cli.agent("baker", "worker");
  await client.submit({ id: (await client.claim({ project })).allocation.id });
  expect((await sync("- [x] Mix")).notes).toMatchObject([{ kind: "not_followed" }]);
  expect(await shown()).toEqual(["Mix: verifying"]);
});

test("a plan's steps can be renumbered and turned round", async () => {
  const { sync, tasks } = newList();
  await sync(boxes("T001 Mix", "T002 Bake"));
  await sync(boxes("T001 Bake", "T002 Cool", "T003 Mix"));
  const [mix, bake, cool] = await tasks();
  expect([bake, cool, mix].map(({ title, dependsOn }) => [title, ...dependsOn])).toEqual([
    ["T001 Bake"],
    ["T002 Cool", bake.id],
    ["T003 Mix", cool.id],
  ]);
});

test("rows keep their tasks when their numbers shift, and a finished id may be given to new work", async () => {
  const { sync, shown, finish } = newList("tasks.csv");
  await sync("No,Title\n1,Mix\n2,Bake");
  await finish("Mix");
  await sync("No,Title\n1,Weigh\n2,Mix\n3,Bake");
  await sync("No,Title\n1,Weigh\n2,Glaze\n3,Bake");
  expect(await shown()).toEqual(["Mix: done", "Bake: queued", "Weigh: queued", "Glaze: proposed"]);
});

test("records from a tracker follow its labels and criteria, and a part of them deletes nothing", async () => {
  const { project, shown, find } = newList();
  const sync = (issues, options) => syncRecords(cli.admin, githubBacklog(issues), { project, ...options });
  const issue = (number, title, fields) => ({ number, title, ...fields });
  await sync([
    issue(1, "Mix", { body: "Acceptance criteria: Smooth" }),
    issue(2, "Bake", { labels: ["blocked"] }),
    issue(3, "Sell"),
  ]);
  await sync([issue(1, "Stir", { body: "Acceptance criteria: Lumpy", labels: ["blocked"] }), issue(2, "Bake")], {
    partial: true,
  });
  expect(await shown()).toEqual(["Stir: proposed", "Bake: queued", "Sell: queued"]);
  expect((await find("Stir")).contract.checks.flatMap(({ criteria }) => criteria ?? [])).toEqual(["Lumpy"]);
});

/** The board as it answers for tasks that an earlier release imported. */
function withoutListings() {
  const listImports = async (input) => {
    const page = await cli.admin.listImports(input);
    return { ...page, imports: page.imports.map((row) => ({ ...row, listing: null })) };
  };
  return { ...cli.admin, listImports };
}

test("what was finished before there were projects is not queued again in one", async () => {
  const { sync, shown } = newList();
  await sync(boxes("- [x] Weigh"), { project: undefined });
  await sync(boxes("Weigh", "Sift"), { board: withoutListings() });
  expect(await shown()).toEqual(["Weigh: proposed", "Sift: queued"]);
});

test("tasks that were stored with no listing are followed from how they were imported", async () => {
  const { sync, find } = newList();
  await sync(boxes("Order 50 bags of flour", "Sweep", "Mix"));
  await sync(boxes("Open a café", "Buy a van", "Hire a cook"), { list: "ROADMAP.md" });
  await cli.admin.amend({ id: (await find("Sweep")).id, title: "Mop", reason: "Mine." });
  const report = await sync(boxes("Order 20 bags of flour", "Sweep", "Mix"), { board: withoutListings() });
  expect([report.created, report.steps.map(({ title }) => title), notesOf(report)]).toEqual([
    0,
    ["Order 20 bags of flour"],
    [],
  ]);
});

test("the command keeps two projects apart, previews, and needs --yes for a mass cancel", async () => {
  const cwd = folderWith({
    "a.md": boxes("Mix", "Bake", "- [x] Sell"),
    "b.md": boxes("Mix", "Sell"),
    "new.md": "# None",
  });
  const run = (file, project, ...flags) => cli.muster(["import", file, "--project", project, ...flags], { cwd });
  expect((await run("a.md", "a")).stdout).toMatch(/Added 3 tasks/);
  expect((await run("b.md", "b", "--sync")).stdout).toMatch(/Synced: 2 added/);
  renameSync(`${cwd}/new.md`, `${cwd}/a.md`);
  expect((await run("a.md", "a", "--sync", "--dry-run")).stdout).toMatch(/nothing was written.*2 cancelled/);
  expect(await run("a.md", "a", "--sync")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Bake.*cancel 2 tasks.*--yes/s),
  });
  expect((await run("a.md", "a", "--sync", "--yes")).stdout).toMatch(/Synced: 2 cancelled/);
  expect((await cli.admin.listTasks({ project: "b", open: true })).tasks).toHaveLength(2);
});

const THINGS =
  "awning boiler counter doorbell easel freezer griddle hamper icing juicer kettle ladle mixer napkin".split(" ");
const VERBS = ["Clean", "Replace", "Insure", "Measure"];

/** The model: items with a lasting `key`, edited as a person would. */
function edit(items, [kind, at, to], fresh) {
  const item = items[at % items.length];
  const below = (other) => items.filter(({ parent }) => parent === other);
  if (kind === "add" || !item) {
    const key = fresh.shift();
    if (key)
      items.splice(at, 0, { key, title: `${VERBS[to % 4]} ${key} (${key}1, ${key}2)`, section: to % 3, mark: " " });
  } else if (kind === "delete") {
    for (const child of below(item)) child.parent = undefined;
    items.splice(items.indexOf(item), 1);
  } else if (kind === "nest") {
    const parent = items[to % items.length];
    if (below(item).length === 0) item.parent = parent !== item && !parent.parent ? parent : undefined;
  } else if (kind === "move") {
    item.section = to % 3;
    items.splice(to, 0, ...items.splice(items.indexOf(item), 1));
  } else if (kind === "reword") item.title = `${VERBS[to % 4]} ${item.key} (${item.key}1, ${item.key}2)`;
  else if (kind === "note") item.note = `Ask at door ${to}.`;
  else if (item.mark === " ") item.mark = kind === "tick" ? "x" : "-";
}

function written(items) {
  const lines = (item, indent) => [
    `${indent}- [${item.mark}] ${item.title}`,
    ...(item.note ? [`${indent}  ${item.note}`] : []),
  ];
  const tree = (top) => [
    ...lines(top, ""),
    ...items.filter(({ parent }) => parent === top).flatMap((child) => lines(child, "  ")),
  ];
  return [0, 1, 2]
    .flatMap((section) => [
      `# Room ${section}`,
      ...items.filter((item) => !item.parent && item.section === section).flatMap(tree),
    ])
    .join("\n");
}

/** A client that fails at its nth write, as a laptop that is closed does. */
function cutOff(writes) {
  const counted = ["importTasks", "updateImports", "amend", "cancel", "setImportStatus", "approve"].map((name) => [
    name,
    (input) => (writes-- > 0 ? cli.admin[name](input) : Promise.reject(new Error("cut off"))),
  ]);
  return { ...cli.admin, ...Object.fromEntries(counted) };
}

test("after any edits, and any interruption, the board matches the list and each item keeps its task", async () => {
  const kinds = fc.constantFrom("add", "add", "delete", "nest", "move", "reword", "note", "tick", "strike");
  const round = fc.tuple(
    fc.array(fc.tuple(kinds, fc.nat(20), fc.nat(20)), { minLength: 1, maxLength: 6 }),
    fc.option(fc.nat(5), { freq: 2 }),
  );
  const property = fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 4 }), async (rounds) => {
    const { sync, tasks } = newList();
    const [items, fresh, taskOf] = [[], [...THINGS], new Map()];
    for (const [edits, writes] of [[[0, 1, 2, 3].map((at) => ["add", at, at]), null], ...rounds]) {
      for (const one of edits) edit(items, one, fresh);
      const options = { confirmCancel: () => true };
      if (writes !== null)
        await sync(written(items), { ...options, board: cutOff(writes) }).catch((error) =>
          expect(error.message).toBe("cut off"),
        );
      await sync(written(items), options);
      const board = await tasks();
      for (const item of items) {
        const own = board.filter(({ title }) => title.includes(item.key));
        expect(
          own.map(({ id }) => id),
          item.key,
        ).toEqual([taskOf.get(item.key) ?? own[0]?.id]);
        taskOf.set(item.key, own[0].id);
        const status = { " ": item.parent?.mark === "-" ? "proposed" : "queued", x: "done", "-": "cancelled" }[
          item.mark
        ];
        expect(own[0].status, item.key).toBe(status);
        if (item.mark !== " ") continue;
        const parent = item.parent?.mark === " " ? board.find(({ title }) => title === item.parent.title).id : null;
        expect(own[0]).toMatchObject({ title: item.title, parent, labels: [`Room ${(item.parent ?? item).section}`] });
        expect(own[0].contract.outcome).toContain(item.note ?? item.title);
      }
      expect(board.filter(({ status }) => isOpen(status))).toHaveLength(
        items.filter(({ mark }) => mark === " ").length,
      );
    }
  });
  await fc.assert(property, { numRuns: Number(process.env.PROPERTY_RUNS ?? 15), endOnFailure: true });
});

test("the log of all these syncs passes the audit", async () => {
  const { code, stdout } = await cli.muster(["audit"]);
  expect(code, stdout).toBe(0);
});
