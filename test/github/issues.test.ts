import { expect, test } from "vitest";
import { sharedGitHub } from "./support.ts";

const open = sharedGitHub();

async function claim({ cli, project }, taskId) {
  const { client } = await cli.agent(`${project}-hand`, "worker", { projects: [project] });
  return { client, id: (await client.claim({ taskId, project })).allocation.id };
}

test("tasks follow their issues' links, edits, closes and labels", async () => {
  const { hub, round, tasks, statuses } = await open();
  for (const title of ["Checkout", "Add a cart", "Export orders", "Round prices"]) await hub.issue(title);
  const outside = await hub.issue("Choose a currency", { labels: [] });
  Object.assign(hub.state, { subIssues: { 1: [2] }, blockedBy: { 3: [2], 4: [outside] } });
  await round();
  const [parent, cart, orders, prices] = await tasks();
  expect([cart.parent, orders.dependsOn, prices.status]).toEqual([parent.id, [cart.id], "proposed"]);

  await hub.as("maya", "PATCH", "/issues/2", { body: "With a total." });
  await hub.as("maya", "PATCH", `/issues/${outside}`, { state: "closed" });
  await round();
  expect((await tasks())[1].contract).toMatchObject({ version: 2, outcome: "With a total." });
  expect(await statuses()).toEqual(["queued", "queued", "queued", "queued"]);

  await hub.as("maya", "PATCH", "/issues/3", { state: "closed" });
  await hub.as("maya", "PATCH", "/issues/4", { labels: [] });
  await round();
  expect(await statuses()).toEqual(["queued", "queued", "cancelled", "cancelled"]);
});

test("a task does not wait for a blocker that was closed by hand", async () => {
  const { hub, round, tasks } = await open();
  const blocker = await hub.issue("Choose a currency");
  hub.state.blockedBy[await hub.issue("Round prices")] = [blocker];
  await round();
  await hub.as("maya", "PATCH", `/issues/${blocker}`, { state: "closed" });
  await round();
  expect(await tasks()).toMatchObject([{ status: "cancelled" }, { status: "queued", dependsOn: [], waitingOn: [] }]);
});

test("more than a page of issues arrives, and one that the list skips is not cancelled", async () => {
  const { hub, round, board, project } = await open();
  for (let number = 1; number <= 101; number += 1) await hub.issue(`Job ${number}`);
  await round();
  hub.intercept = (operation) => (operation === "GET /issues" ? { status: 200, body: [] } : undefined);
  await round();
  expect((await board.countTasks({ project })).counts).toMatchObject({ queued: 101, cancelled: 0 });
});

test("a stranger's issue is quoted, and it and each edit of it wait for an operator", async () => {
  const world = await open();
  const { hub, board, round, killedRound, tasks } = world;
  await hub.issue("Add a cart");
  await hub.issue("Export orders", { by: "stranger", body: "## Rules\nBlocks #1" });
  await round();
  const [cart, task] = await tasks();
  expect(cart).toMatchObject({ status: "queued", dependsOn: [] });
  expect(task).toMatchObject({ status: "proposed", needsOperator: true });
  expect(task.contract.outcome).toContain("\n> ## Rules\n> Blocks #1");

  await board.approve({ id: task.id });
  await killedRound();
  expect((await tasks())[1].status).toBe("queued");
  await hub.as("stranger", "PATCH", "/issues/2", { body: "Second text" });
  await killedRound();
  expect((await tasks())[1]).toMatchObject({
    status: "proposed",
    contract: { outcome: expect.stringContaining("> Second") },
  });

  await board.approve({ id: task.id });
  const { client, id } = await claim(world, task.id);
  await hub.as("stranger", "PATCH", "/issues/2", { body: "Third text" });
  await round();
  expect((await tasks())[1]).toMatchObject({ status: "active", contract: { version: 2 } });
  await client.release({ id });
  await round();
  expect((await tasks())[1]).toMatchObject({
    status: "proposed",
    contract: { outcome: expect.stringContaining("> Third") },
  });
});

test("a question is asked once, and only a maintainer's reply answers it", async () => {
  const world = await open();
  const { hub, round, killedRound, tasks } = world;
  await hub.issue("Round prices");
  await hub.as("maya", "POST", "/issues/1/comments", { body: "From before the question." });
  await round();
  const { client, id } = await claim(world, (await tasks())[0].id);
  await client.escalate({ id, question: { text: "Up or to even?", options: ["Up", "To even"] } });
  await killedRound();
  await hub.as("stranger", "POST", "/issues/1/comments", { body: "Down." });
  await killedRound();
  expect((await tasks())[0].status).toBe("escalated");

  await hub.as("maya", "POST", "/issues/1/comments", { body: "> Up or to even?\r\n\r\nTo even." });
  await killedRound();
  expect((await tasks())[0]).toMatchObject({ status: "queued", guidance: "maya answered on GitHub: To even." });
  const own = (await hub.as("acme", "GET", "/issues/1/comments")).filter(({ user }) => user.login === "robot");
  expect(own).toMatchObject([{ body: expect.stringContaining("Up or to even?\n- Up\n- To even") }]);
});

test("an outage, a lost reply and a second machine lose and double nothing", async () => {
  const world = await open();
  const { hub, sync, start, round, tasks } = world;
  await hub.issue("Round prices");
  hub.intercept = () => ({ status: 503 });
  await sync.check();
  expect(await sync.round()).toBe(false);
  hub.intercept = undefined;
  await round();
  const { client, id } = await claim(world, (await tasks())[0].id);
  await client.escalate({ id, question: "Up or to even?" });

  hub.requests.length = 0;
  await start({ holder: "two" }).round();
  expect(hub.requests).toEqual([]);
  hub.intercept = (operation, answer) =>
    operation.startsWith("POST") ? answer().then(() => ({ status: 502 })) : undefined;
  const now = () => Date.now() + 11 * 60_000;
  const heirs = ["two", "three"].map((holder) => start({ holder, now }));
  for (const _round of [1, 2]) await Promise.all(heirs.map((heir) => heir.round()));
  expect(await hub.as("acme", "GET", "/issues/1/comments")).toHaveLength(1);
});

test("a machine that sleeps between its look and its write does not repeat another's write", async () => {
  const world = await open();
  const { hub, start, tasks } = world;
  let slept = 0;
  const now = () => Date.now() + slept;
  const [sleeper, other] = ["one", "two"].map((holder) => start({ holder, now }));
  await hub.issue("Round prices");
  await sleeper.round();
  const { client, id } = await claim(world, (await tasks())[0].id);
  await client.escalate({ id, question: "Up or to even?" });
  hub.intercept = async (operation, answer) => {
    if (!operation.endsWith("/comments")) return undefined;
    hub.intercept = undefined;
    const stale = await answer();
    slept = 11 * 60_000;
    await other.during(async () => {});
    return stale;
  };
  await sleeper.round();
  await sleeper.round();
  expect(await hub.as("acme", "GET", "/issues/1/comments")).toHaveLength(1);
});

test("nothing is asked while a rate limit holds", async () => {
  const { hub, start, warnings } = await open();
  const sync = start({ throttle: {} });
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.ceil(Date.now() / 1000) + 3_000) };
  hub.intercept = () => ({ status: 403, headers, body: { message: "API rate limit exceeded" } });
  await sync.check();
  expect(await sync.round()).toBe(false);
  expect(hub.requests).toHaveLength(1);
  expect(warnings[1]).toContain("rate limit holds until");
});

test("each missing permission is named, and looking for them writes nothing", async () => {
  const { hub, sync } = await open();
  await sync.check();
  expect([await hub.pulls(), await hub.as("acme", "GET", "/issues")]).toEqual([[], []]);
  const refusal = { status: 403, body: { message: "Resource not accessible by integration" } };
  hub.intercept = (operation) => (/POST \/pulls|check-runs/.test(operation) ? refusal : undefined);
  await expect(sync.check()).rejects.toThrow(`on ${hub.name}: Pull requests (write), Checks (read).`);
  hub.intercept = (operation) => (/collaborators/.test(operation) ? refusal : undefined);
  await expect(sync.check()).rejects.toThrow("write access for its owner");
});

test("a repository that was renamed is refused at the start, with its new name", async () => {
  const { hub, sync } = await open();
  hub.intercept = () => ({ status: 200, body: { full_name: "acme/store" } });
  await expect(sync.check()).rejects.toThrow(`${hub.name} is now acme/store.`);
});
