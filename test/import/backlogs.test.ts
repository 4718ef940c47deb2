import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { drain } from "../../client/demo/drain.ts";
import { planImport } from "../../client/importers/plan.ts";
import { readBacklog } from "../../client/importers/read.ts";
import { place, send } from "../../client/importers/send.ts";
import { startBoard } from "../../client/local/server.ts";
import { createClient } from "../../client/sdk/index.ts";
import { allTasks } from "../unit/import/support.ts";

// Real backlogs, which are not part of the repository, with their counts in a SOURCES.md beside them.
const FOLDER = process.env.BACKLOGS ?? join(packageRoot(), "../shared/data/backlogs");
const SOURCES = join(FOLDER, "SOURCES.md");
// Draining every one takes minutes, so the large ones wait for DRAIN_ALL=1.
const MOST_DRAINED = process.env.DRAIN_ALL ? Infinity : 40;

const sections = existsSync(SOURCES) ? readFileSync(SOURCES, "utf8").split(/^## /m) : [];
const backlogs = sections
  .map((text) => [
    text.split("\n")[0],
    Object.fromEntries([...text.matchAll(/^- ([^:]+): (.*)$/gm)].map((line) => line.slice(1))),
  ])
  .filter(([, facts]) => facts.records);

if (backlogs.length === 0) {
  console.warn(`Real backlogs were not checked: there is no ${SOURCES}.`);
  test.skip(`real backlogs: there is no ${SOURCES}`, () => {});
}

const BECOMES = {
  closed: "done",
  done: "done",
  cancelled: "cancelled",
  deferred: "proposed",
  pinned: "proposed",
  blocked: "proposed",
};
const tally = (pairs) =>
  pairs.reduce((sums, [key, count]) => Object.assign(sums, { [key]: (sums[key] ?? 0) + count }), {});

function expectCounts(facts, { entries }, plan, tasks) {
  const fact = (name) => Number(facts[name] ?? 0);
  const noted = (...kinds) => plan.notes.filter(({ kind }) => kinds.includes(kind)).length;
  const stated = facts["by status"]
    .split(", ")
    .map((part) => [part.replace(/ \d+$/, "").toLowerCase(), Number(/\d+$/.exec(part))]);
  const live = stated.filter(([status]) => status !== "tombstone");
  expect(tally(tasks.map(({ status }) => [status, 1]))).toEqual(
    tally(live.map(([status, count]) => [BECOMES[status] ?? "queued", count])),
  );
  expect(tasks.length + noted("tombstone")).toBe(fact("records"));
  expect(noted("repeated_id")).toBe(fact("records") - fact("distinct ids"));
  expect(noted("invalid_yaml")).toBe(fact("files with invalid YAML (unquoted @)"));
  expect(noted("not_a_task")).toBe(fact("files without front matter"));

  // Each edge is on the board, is reported as dropped, or was a tombstone's own.
  const buried = (edge) => entries.flatMap((entry) => (entry.status === "tombstone" ? entry[edge] : [])).length;
  const cut = (verb) => plan.notes.filter(({ kind, detail }) => kind === "cycle" && detail.startsWith(verb)).length;
  const dependencies = tasks.flatMap(({ dependsOn }) => dependsOn).length;
  const parents = tasks.filter(({ parent }) => parent !== null).length;
  expect(dependencies + noted("dangling_dependency") + cut("depends") + buried("dependsOn")).toBe(
    fact("blocking edges"),
  );
  expect(parents + noted("dangling_parent", "extra_parent", "closed_parent") + cut("child") + buried("parents")).toBe(
    fact("parent edges"),
  );
  if (noted("tombstone") === 0) {
    expect([noted("dangling_dependency"), noted("dangling_parent")]).toEqual([
      fact("blocking edges dangling"),
      fact("parent edges dangling"),
    ]);
  }
}

test.each(backlogs)("%s imports with the counts in SOURCES.md, and once only", async (name, facts) => {
  const board = await startBoard();
  onTestFinished(board.stop);
  const admin = createClient({ url: board.url, token: board.adminToken });
  const backlog = await readBacklog(join(FOLDER, name));
  const plan = planImport(backlog);
  await send(admin, await place(admin, plan));
  expect(await send(admin, await place(admin, plan))).toMatchObject({ created: 0 });
  const tasks = await allTasks(admin);
  expectCounts(facts, backlog, plan, tasks);

  const openOriginals = new Set(
    backlog.entries.filter(({ status }) => /^(open|pending|To Do)$/.test(status)).map(({ original }) => original),
  );
  const open = tasks.filter((_, index) => openOriginals.has(plan.records[index].original));
  const free = open.filter(({ waitingOn }) => !waitingOn.some(({ gate }) => gate === "dependency"));
  // A task whose only open blocker closed a cycle is free on the board, and blocked in the file.
  const freed = free.length - Number(facts["same, also excluding children of blocked ancestors"]);
  expect(freed).toBeGreaterThanOrEqual(0);
  expect(freed).toBeLessThanOrEqual(plan.notes.filter(({ kind }) => kind === "cycle").length);

  if (tasks.filter(({ status }) => status === "queued").length > MOST_DRAINED) return;
  const cast = { workers: 8, verifiers: 4, paceMs: 0, signal: new AbortController().signal, onLife: () => {} };
  const { ledger, waiting } = await drain(admin, { url: board.url, ...cast });
  expect(ledger.faults).toEqual([]);
  expect(ledger.count("active", "verifying", "escalated")).toBe(0);
  // Only a person's decision, or a date, may be what a chain of waits ends in.
  const roots = waiting
    .flatMap(({ waitingOn }) => waitingOn)
    .filter(({ taskId }) => !waiting.some(({ id }) => id === taskId));
  for (const { gate, taskId } of roots)
    expect(gate === "time" ? gate : ledger.tasks.get(taskId).status).toMatch(/time|proposed|cancelled/);
});
