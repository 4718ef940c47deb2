import { expect, test } from "vitest";
import { sharedGitHub } from "./support.ts";

const open = sharedGitHub();
const adding = (file) => ({ body: `RUN: test -e ${file} || echo one > ${file}` });
const asking = (body, comments) => ({ event: "REQUEST_CHANGES", body, comments });

test("three issues become three pull requests, CI and a review come back, and kills duplicate nothing", async () => {
  const { hub, repo, board, work, killedRound, tasks, deaths, warnings, sync } = await open({
    budget: { task: { usd: 5 } },
  });
  for (const [title, file] of [
    ["Add a cart", "cart"],
    ["Export orders", "orders"],
    ["Round prices", "prices"],
  ])
    await hub.issue(title, adding(file));
  const main = hub.tip("main");
  await killedRound();
  await work();
  await killedRound();
  const pulls = await hub.pulls();
  const [cart, orders, prices] = [1, 2, 3].map((issue) =>
    pulls.find(({ body }) => body.includes(`\nCloses #${issue}\n`)),
  );
  expect(pulls).toHaveLength(3);
  expect(cart).toMatchObject({ title: "Add a cart", base: { ref: "main" } });
  expect(cart.body).toMatch(
    /```text\nDone. Fixes \(#99\), @maya\n```.*Contract.*echo one > cart.*`true`: \*\*pass.*It cost \$0.00/s,
  );
  expect(hub.git("diff", "--name-only", "main", cart.head.sha)).toBe("cart");
  expect(hub.git("log", "-1", "--format=%b", cart.head.sha)).toContain("Fixes (#99)");

  const log = "2026-01-01T00:00:00.1Z RUN: echo mended > orders\n2026-01-01T00:00:01.1Z ##[error]Exit 1\nCleaning up";
  await hub.failCheck(orders.head.sha, "unit", log);
  await hub.failCheck(main, "unit", "A commit that is no pull request's head.");
  const line = { path: "prices", position: 1, body: "RUN: echo rounded > prices" };
  await hub.as("maya", "POST", `/pulls/${prices.number}/reviews`, asking("Round them.", [line]));
  await hub.as("stranger", "POST", `/pulls/${cart.number}/reviews`, asking("RUN: echo spam > cart"));
  await killedRound();
  const reworks = (await tasks()).slice(3);
  const [mend, round] = ["orders", "prices"].map((word) => reworks.find(({ title }) => title.includes(word)));
  expect(reworks).toHaveLength(2);
  expect((await board.listComments({ id: mend.id })).comments).toMatchObject([
    { kind: "guidance", body: expect.stringContaining('Make these pass: "unit"') },
    { kind: "plain", body: 'The check "unit" failed. Its output ends:\nRUN: echo mended > orders\n##[error]Exit 1' },
  ]);
  expect((await board.listComments({ id: round.id })).comments[1]).toMatchObject({ file: "prices", line: 1 });

  await work();
  await killedRound();
  expect(repo.read(`brief-${mend.id}`)).toContain("> RUN: echo mended");
  const show = ({ head }, file) => hub.git("show", `${head.ref}:${file}`);
  expect([show(cart, "cart"), show(orders, "orders"), show(prices, "prices")]).toEqual(["one", "mended", "rounded"]);
  expect(hub.git("rev-list", "--count", `${orders.head.sha}..${orders.head.ref}`)).toBe("1");
  expect((await hub.pulls()).map(({ body }) => body.match(/^### Task/gm).length).sort()).toEqual([1, 2, 2]);
  const writes = hub.requests.map(({ operation }) => operation).filter((name) => !name.startsWith("GET"));
  expect(writes).toEqual([...Array(3).fill("POST /pulls"), ...Array(2).fill("PATCH /pulls/{pull_number}")]);
  expect([...deaths].filter((death) => /^after (\["P|sendBack|comment)/.test(death))).toHaveLength(8);

  // Of an idle round, nothing counts against the allowance.
  await sync.round();
  hub.requests.length = 0;
  await sync.round();
  expect(hub.requests.map(({ status }) => status)).toEqual(Array(13).fill(304));

  await hub.merge(orders.number);
  await hub.close(cart.number);
  await killedRound();
  expect((await tasks()).slice(5)).toMatchObject([
    { status: "proposed", needsOperator: true, title: expect.stringContaining(`#${cart.number} was closed unmerged`) },
  ]);
  expect(await hub.pulls()).toHaveLength(3);
  expect(warnings).toEqual([]);
});

test("a dependent task stacks, and stands on the default branch once the one below is squashed", async () => {
  const { hub, work, round, tasks, warnings } = await open();
  const first = await hub.issue("Add a cart", adding("cart"));
  hub.state.blockedBy[await hub.issue("Reword the total", { body: "RUN: test -e cart && echo two > cart" })] = [first];
  await round();
  await work();
  await round();
  const [below, above] = await hub.pulls();
  expect(above.base.ref).toBe(below.head.ref);

  await hub.merge(below.number);
  await round();
  await round();
  expect((await hub.pulls())[1].base.ref).toBe("main");
  await hub.merge(above.number);
  await round();
  expect(hub.git("show", "main:cart")).toBe("two");
  expect([(await tasks()).length, (await hub.pulls()).length, warnings]).toEqual([2, 2, []]);
});

/** Two pull requests, one stacked on the other. GitHub's times are whole seconds, so each close is given its own. */
async function stack() {
  const world = await open();
  const { hub, work, round } = world;
  const first = await hub.issue("Add a cart", adding("cart"));
  hub.state.blockedBy[await hub.issue("Add a total", adding("total"))] = [first];
  await round();
  await work();
  await round();
  const [below, above] = await hub.pulls();
  const closes = [];
  hub.intercept = async (operation, answer) => {
    if (operation !== "GET /pulls") return undefined;
    const reply = await answer();
    for (const pull of reply.body.filter(({ closed_at }) => closed_at)) {
      pull.closed_at = `2100-01-01T00:00:0${closes.indexOf(pull.number)}Z`;
      pull.merged_at &&= pull.closed_at;
    }
    return reply;
  };
  const inTurn = (act) => (pull) => {
    closes.push(pull.number);
    return act(pull.number);
  };
  return { ...world, below, above, merge: inTurn(hub.merge), close: inTurn(hub.close) };
}

test("work that is merged into a branch whose pull request is merged already is offered again", async () => {
  const { hub, round, killedRound, below, above, merge, tasks, warnings } = await stack();
  // By default GitHub keeps a merged branch, and what is stacked on it keeps its base.
  for (const pull of [below, above]) {
    await merge(pull);
    hub.git("branch", pull.head.ref, pull.head.sha);
  }
  await killedRound();
  const [again, ...more] = (await hub.pulls()).slice(2);
  expect([again, more]).toMatchObject([{ base: { ref: "main" }, body: expect.stringContaining("Closes #2") }, []]);
  await merge(again);
  await round();
  expect(hub.git("show", "main:total")).toBe("one");
  expect([(await tasks()).length, (await hub.pulls()).length, warnings]).toEqual([2, 3, []]);
});

test.each([
  ["merge", []],
  ["close", [expect.stringContaining("Add a cart"), expect.stringMatching(/went into one that was closed.*a total/)]],
])("work that is merged into the pull request below shares its %s", async (end, told) => {
  const world = await stack();
  const { hub, round, below, above, merge, tasks } = world;
  await merge(above);
  await round();
  await world[end](below);
  await round();
  expect((await tasks()).slice(2).map(({ title }) => title)).toEqual(told);
  expect(await hub.pulls()).toHaveLength(2);
});

test("a task that lands nothing leaves no branch", async () => {
  const { hub, sync, round, tasks } = await open();
  await hub.issue("Add a cart");
  await round();
  const { branch } = await sync.landingFor((await tasks())[0].id);
  await round();
  expect(hub.tip(branch)).toBe(hub.tip("main"));
  await hub.as("maya", "PATCH", "/issues/1", { state: "closed" });
  await round();
  expect(hub.tip(branch)).toBe("");
});

test("CI sends a task back only within its attempts, and then the operator is told", async () => {
  const { hub, board, work, round, tasks } = await open();
  await hub.issue("Add a cart", adding("cart"));
  await round();
  await board.amend({ id: (await tasks())[0].id, reason: "Test.", budget: { attempts: 2 } });
  for (const word of ["two", "three"]) {
    await work();
    await round();
    hub.failStatus((await hub.pulls())[0].head.sha, "build", `RUN: echo ${word} > extra`);
    await round();
  }
  await round();
  expect(await tasks()).toMatchObject([
    { status: "done" },
    { status: "done", title: "Rework: Add a cart" },
    { status: "proposed", title: expect.stringMatching(/^CI failed .* is spent/) },
  ]);
});

test("one pull request holds the night, and a review goes to the task that changed the file", async () => {
  const { hub, work, round, tasks } = await open({ pullRequests: "night", jobs: 1 });
  await hub.issue("Add a cart", adding("cart"));
  await hub.issue("Export orders", adding("orders"));
  await round();
  await work();
  await round();
  const [pull] = await hub.pulls();
  expect(pull).toMatchObject({ head: { ref: "night" }, body: expect.stringContaining("Closes #1\n\nCloses #2") });

  // GitHub lets the author of a pull request only comment on it.
  const comments = [{ path: "cart", position: 1, body: "RUN: echo two > total" }];
  await hub.as("maya", "POST", `/pulls/${pull.number}/reviews`, { event: "COMMENT", body: "Looks fine." });
  await hub.as("robot", "POST", `/pulls/${pull.number}/reviews`, { event: "COMMENT", comments });
  await round();
  expect((await tasks()).slice(2)).toMatchObject([{ title: "Rework: Add a cart" }]);

  await hub.merge(pull.number);
  await work();
  await round();
  const [, next] = await hub.pulls();
  expect(hub.git("diff", "--name-only", "main", next.head.sha)).toBe("total");
  expect(next.body.match(/^### Task/gm)).toHaveLength(1);
});
