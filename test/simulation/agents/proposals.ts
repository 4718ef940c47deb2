import { operations } from "../../../worker/protocol/table.ts";
import { OPEN_STATUSES } from "../../../worker/protocol/tasks.ts";
import { someProject } from "./upkeep.ts";

/** Few enough open tasks that agents keep meeting on the same ones. */
const CROWD = 22;
const SCOPES = ["src/**", "src/a/**", "src/b/**", "docs/**", "db:staging"];
const CHECKS = [
  { kind: "review" },
  { kind: "review", criteria: "Read it twice." },
  { kind: "command", run: "make check" },
  { kind: "fact", key: "ci/{task}/{state.commit}", value: "green", failOn: ["red"] },
  { kind: "fact", key: "ci/shared", value: "green" },
  { kind: "http", url: "https://status.example/ready" },
];

export function openTasks({ ledger }) {
  return ledger.tasks.having(...OPEN_STATUSES);
}

export function isCrowded(world) {
  return openTasks(world).length >= CROWD;
}

/** The tasks that requests in flight are about, and their relatives. */
function contested({ inFlight, ledger: { tasks, allocations } }) {
  const ids = [...inFlight].flatMap(({ name, input: { id, parent, into } }) => [
    operations[name].path.startsWith("/v1/allocations") ? allocations.get(id)?.taskId : id,
    parent,
    into,
  ]);
  return tasks.some(ids).flatMap((task) => [...tasks.lineage(task), ...tasks.children(task), ...tasks.twins(task)]);
}

/** The id of a task in one of these statuses, or now and then of any recent task. It goes looking for races. */
export function someTask(world, ...wanted) {
  const { ledger, random } = world;
  if (random.chance(0.05)) return random.pick([...ledger.tasks.byId.keys()].slice(-CROWD));
  const statuses = wanted.length > 0 ? wanted : OPEN_STATUSES;
  const racing = random.chance(0.5) ? contested(world).filter(({ status }) => statuses.includes(status)) : [];
  return random.pick(racing.length > 0 ? racing : ledger.tasks.having(...statuses).slice(-2 * CROWD))?.id;
}

export function someWorker({ random, agents }) {
  return random.pick(agents.filter(({ role }) => role === "worker")).name;
}

export function someChecks({ random }) {
  const state = random.chance(0.2) ? [{ kind: "state", key: "ready", value: true }] : [];
  return [...new Set([random.pick(CHECKS), random.pick(CHECKS.slice(0, random.between(1, 6)))]), ...state];
}

export function someBudget({ random: { maybe, between } }) {
  return {
    steps: maybe(0.5, () => between(1, 6)),
    mutations: maybe(0.3, () => between(1, 8)),
    seconds: maybe(0.2, () => between(3, 40)),
    attempts: maybe(0.3, () => between(1, 3)),
    noops: maybe(0.3, () => between(1, 3)),
    tokens: maybe(0.3, () => between(1, 6) * 100),
    usd: maybe(0.3, () => between(1, 6) / 10),
  };
}

export const SKILLS = ["de", "sql"];

export function someSkills({ random }) {
  return random.maybe(0.25, () => SKILLS.filter(() => random.chance(0.6)));
}

export function someScope({ random }) {
  return [random.pick(SCOPES)];
}

export function someTasks(world) {
  const ids = [someTask(world), world.random.maybe(0.3, () => someTask(world))].filter(Boolean);
  return ids.length > 0 ? ids : undefined;
}

/** One made-up word, so that only equal titles look alike. */
export function newTitle({ random }) {
  return Array.from({ length: 5 }, () => random.pick([..."bdfgklmprtvz"]) + random.pick([..."aiou"])).join("");
}

/** A proposal with what makes twins of two tasks copied from another. */
function twinOf({ random }, { title, contract, parent, dependsOn, dedupKey }) {
  const { constraints, checks, scope } = contract;
  const respelled = random.chance(0.3) ? ` ${title.toUpperCase()}` : title;
  return { title: respelled, constraints, checks, scope, parent, dependsOn, dedupKey };
}

export function someProposal(world) {
  const { maybe, between, pick } = world.random;
  const original = maybe(0.3, () => world.ledger.tasks.get(someTask(world)));
  const fresh = {
    title: newTitle(world),
    checks: someChecks(world),
    constraints: maybe(0.2, () => [`Rule ${between(1, 3)}.`]),
    scope: maybe(0.2, () => someScope(world)),
    parent: maybe(0.25, () => someTask(world)),
    dependsOn: maybe(0.2, () => someTasks(world)),
    dedupKey: maybe(0.15, () => `key-${Math.floor(world.requests / 400)}-${between(1, 3)}`),
  };
  return {
    ...(original ? twinOf(world, original) : fresh),
    ...maybe(0.1, () => ({ checks: fresh.checks })),
    project: someProject(world),
    budget: maybe(0.6, () => someBudget(world)),
    priority: between(0, 4),
    labels: maybe(0.3, () => [pick(["red", "blue"])]),
    requires: someSkills(world),
    dueAt: maybe(0.15, () => new Date(world.scheduler.now + between(1, 600) * 1000).toISOString()),
    watch: maybe(0.15, () => ["a"]),
    assignee: maybe(0.08, () => someWorker(world)),
    notBefore: maybe(0.08, () => new Date(world.scheduler.now + between(1, 30) * 1000).toISOString()),
    needsOperator: maybe(0.05, () => true),
    protect: maybe(0.05, () => ["golden/**"]),
    input: maybe(0.05, () => between(1, 2)),
    once: maybe(0.05, () => ({ "bank:refund": `refund-${world.requests}` })),
  };
}

/** Children that share a title, and that only their inputs tell apart. */
export function someFanOut(world) {
  const { maybe, between } = world.random;
  const title = newTitle(world);
  const tasks = Array.from({ length: between(1, 3) }, (_, part) => ({
    ...{ title, ref: `t${part}`, input: { part }, checks: someChecks(world), requires: someSkills(world) },
    priority: maybe(0.3, () => between(0, 4)),
    dependsOn: part > 0 ? maybe(0.3, () => ["t0"]) : undefined,
  }));
  return { tasks };
}

export function somePlan(world) {
  const { maybe, between } = world.random;
  const project = someProject(world);
  const tasks = Array.from({ length: between(2, 4) }, (_, index) => ({
    ...someProposal(world),
    project,
    ref: `t${index}`,
    ...(index > 0 && maybe(0.7, () => ({ parent: "t0" }))),
    ...(index > 1 && maybe(0.5, () => ({ dependsOn: [`t${between(1, index - 1)}`] }))),
  }));
  return { tasks };
}

/** Records from a small range of ids, so that some have been imported before. */
export function someImport(world) {
  const { pick, between, maybe } = world.random;
  const first = Math.floor(world.requests / 200) + between(1, 2);
  const records = [first, first + 1].map((id) => {
    const { title, checks, constraints, scope, dependsOn } = someProposal(world);
    const source = { system: "tracker", id: String(id) };
    const status = pick(["queued", "queued", "proposed", "done", "cancelled"]);
    return { title, checks, constraints, scope, dependsOn, source, status, parent: maybe(0.2, () => someTask(world)) };
  });
  return { records };
}
