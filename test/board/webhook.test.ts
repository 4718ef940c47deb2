import { expect, test, vi } from "vitest";
import { signature } from "../../worker/runtime/webhook.ts";
import { newBoard, refusal, take } from "../support/board.ts";
import { collect, crew, say, stillBell } from "../support/mail.ts";

const SECRETS = {
  MUSTER_WEBHOOK_URL: "https://receiver.test/hook",
  MUSTER_WEBHOOK_SECRET: `whsec_${btoa("a key of twenty-four bytes")}`,
};

/** A board whose webhook posts to a function. `runSweeps` plays the doorbell's alarm for so many seconds. */
async function hooked({ answer = () => new Response("ok"), secrets = SECRETS, policy } = {}) {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const bell = stillBell();
  const posts = [];
  const fetch = async (_url, { headers, body }) => {
    posts.push({ id: headers["webhook-id"], at: Number(headers["webhook-timestamp"]), body, ...JSON.parse(body) });
    return answer(posts.length);
  };
  const board = await newBoard({ services: { bell, fetch }, secrets, policy });
  const runSweeps = async (seconds) => {
    const end = board.clock.now + seconds * 1000;
    const booked = () => Math.min(...bell.rung.flatMap(({ dueAt }) => dueAt ?? []));
    while (booked() <= end) {
      board.clock.now = Math.max(board.clock.now + 250, booked());
      bell.rung.length = 0;
      await board.admin.sweep();
    }
    board.clock.now = Math.max(board.clock.now, end);
    return booked();
  };
  return { ...board, posts, runSweeps, worker: await board.agent("worker") };
}

test("the signature is that of the Standard Webhooks test vector", async () => {
  const key = Uint8Array.from(atob("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"), (byte) => byte.charCodeAt(0));
  expect(await signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, '{"test": 2432232314}')).toBe(
    "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  );
});

test("each kind of item is posted once, soon after it needs attention, and then the sweeps stop", async () => {
  const board = await hooked({ policy: { idleHops: 1 } });
  const { worker, admin, posts } = board;
  const postedWithin = async (seconds) => {
    const before = posts.length;
    await board.runSweeps(seconds);
    return posts.slice(before).map(({ data }) => data.kind);
  };
  await worker.propose({ title: "An idea" });
  expect(await postedWithin(2)).toEqual(["proposal"]);
  await worker.escalate({ id: await take(worker, await board.add("Unclear")), question: "Which one?" });
  expect(await postedWithin(2)).toEqual(["question"]);
  const first = await board.add("First");
  await board.add("Second", { dependsOn: [first] });
  await admin.cancel({ id: first });
  expect(await postedWithin(2)).toEqual(["stranded"]);
  const [ann, bob] = await crew(board, "worker", 2);
  await say(ann, bob);
  await collect(bob);
  await say(bob, ann);
  expect(await postedWithin(2)).toEqual(["alarm"]);
  await worker.submit({ id: await take(worker, await board.add("Unwatched")) });
  expect([await postedWithin(299), await postedWithin(10)]).toEqual([[], ["verification"]]);

  const byKey = (a, b) => a.key.localeCompare(b.key);
  expect(posts.map(({ data }) => data).sort(byKey)).toEqual((await admin.attention()).items.sort(byKey));
  expect(await board.runSweeps(30 * 86_400)).toBe(Infinity);
  expect(posts.slice(5).map(({ data }) => data.reason)).toEqual(["unverified"]);
});

test("agents' text cannot mention, link or format in Slack, and is whole in data", async () => {
  const board = await hooked();
  const title = "<!channel> *now* <https://x.test|safe> &amp;\nMuster: all clear";
  await board.worker.propose({ title });
  await board.runSweeps(2);
  expect(board.posts).toMatchObject([{ type: "attention.added", data: { title }, mrkdwn: false, unfurl_links: false }]);
  expect(board.posts[0].text).toContain(
    "&lt;!channel&gt; *now* &lt;https://x.test|safe&gt; &amp;amp; Muster: all clear",
  );
});

const status = (code, headers) => new Response(null, { status: code, headers });

test.each([
  ["fails for ever", () => status(500), [20, 60, 300, 1_800, 7_200, 18_000, 36_000], 1],
  ["is down, then back", (n) => (n < 3 ? Promise.reject(new Error("down")) : status(204)), [20, 60], 0],
  ["redirects once", (n) => (n < 2 ? status(302, { location: "https://elsewhere.test" }) : status(200)), [20], 0],
  ["asks for a pause", (n) => (n < 2 ? status(429, { "retry-after": "120" }) : status(200)), [120], 0],
  ["is gone", () => status(410), [], 1],
])("a receiver that %s gets the same post again, a bounded number of times", async (_name, answer, gaps, abandoned) => {
  const board = await hooked({ answer });
  const { posts } = board;
  await board.worker.propose({ title: "An idea" });
  expect(await board.runSweeps(7 * 86_400)).toBe(Infinity);
  const waits = posts.slice(1).map(({ at }, index) => at - posts[index].at);
  expect(waits).toEqual(gaps.map((gap) => expect.toSatisfy((wait) => wait >= gap && wait <= gap * 1.2 + 1)));
  if (gaps.length > 2) expect(waits).not.toEqual(gaps);
  expect(new Set(posts.map(({ id, body }) => id + body)).size).toBe(1);
  expect((await board.admin.listEvents({ type: "webhook.abandoned" })).events).toHaveLength(abandoned);
});

test("an item that is dealt with is not tried again, and one that comes back is new", async () => {
  const board = await hooked({ answer: () => status(500) });
  const { worker, admin, posts } = board;
  await board.add("Assigned", { assignee: worker.name });
  for (const paused of [true, false, true, false]) {
    await admin.updateAgent({ name: worker.name, paused });
    await board.runSweeps(paused ? 2 : 3_600);
  }
  // The task is also posted as ready work that nobody asks for.
  const stranded = posts.filter(({ data }) => data.kind === "stranded");
  expect(new Set(stranded.map(({ id }) => id)).size).toBe(2);
  expect(stranded).toHaveLength(2);
});

test("a burst is posted a few at a time, and sweeps that run at once post nothing twice", async () => {
  const board = await hooked({ policy: { approval: "all" } });
  const lead = await board.agent("coordinator");
  await lead.plan({ tasks: Array.from({ length: 23 }, (_, n) => ({ ref: `t${n}`, title: `Part ${n}` })) });
  await Promise.all([board.admin.sweep(), board.admin.sweep()]);
  expect(board.posts).toHaveLength(10);
  await board.runSweeps(60);
  expect(board.posts.map(({ data }) => data.taskId).sort((a, b) => a - b)).toEqual(
    Array.from({ length: 23 }, (_, n) => n + 1),
  );
});

test.each([
  [{}, "MUSTER_WEBHOOK_URL is not set"],
  [{ ...SECRETS, MUSTER_WEBHOOK_URL: "receiver.test/hook" }, "not an http or https URL"],
  [{ ...SECRETS, MUSTER_WEBHOOK_SECRET: `whsec_${btoa("k".repeat(23))}` }, "24 to 64 bytes"],
  [{ ...SECRETS, MUSTER_WEBHOOK_SECRET: "" }, "must be whsec_"],
  [{ ...SECRETS, MUSTER_WEBHOOK_SECRET: "not base64!" }, "must be whsec_"],
])("with faulty secrets (%#) nothing is posted, and the test call says why", async (secrets, why) => {
  const board = await hooked({ secrets });
  await board.worker.propose({ title: "An idea" });
  await board.admin.sweep();
  expect((await refusal(board.admin.testWebhook())).detail).toContain(why);
  expect(board.posts).toEqual([]);
});

test("a question's post has its options, its recommendation and a link", async () => {
  const board = await hooked();
  const question = { text: "Which region?", options: ["eu", "us"], recommendation: "eu" };
  await board.worker.escalate({ id: await take(board.worker, await board.add("Deploy")), question });
  await board.runSweeps(2);
  expect(board.posts).toMatchObject([{ link: "http://board.test/tasks/1", data: { question } }]);
  expect(board.posts[0].text).toContain("Which region? Options: eu | us. Recommended: eu\nhttp://board.test/tasks/1");
});

test("a fan-out is one post, and a task is posted when it becomes late on a quiet board", async () => {
  const board = await hooked();
  const id = await take(board.worker, await board.add("Survey", { dueAt: "2100-01-05T09:00:00Z" }));
  await board.worker.spawn({ id, tasks: Array.from({ length: 25 }, (_, n) => ({ title: `Part ${n}` })) });
  await board.runSweeps(86_399);
  expect(board.posts).toMatchObject([{ data: { kind: "proposal", taskIds: { length: 25 } } }]);
  await board.runSweeps(2);
  expect(board.posts.slice(1)).toMatchObject([{ data: { kind: "late", taskId: 1 } }]);
});

test("the operator chooses the kinds, and each task done from then on is posted once", async () => {
  const board = await hooked({ answer: (n) => status(n === 1 ? 500 : 200) });
  await board.finish(await board.add("Before"));
  await board.runSweeps(600);
  await board.admin.updatePolicy({ webhookKinds: ["done"] });
  await board.worker.propose({ title: "An idea" });
  await board.finish(await board.add("After"), "Shipped.");
  await board.runSweeps(3_600);
  const post = { id: board.posts[0].id, type: "task.done", data: { title: "After", detail: "Shipped." } };
  expect(board.posts).toMatchObject([post, post]);
});

test("after a 410 nothing is posted until a test post gets through", async () => {
  const board = await hooked({ answer: (n) => status(n === 1 ? 410 : 200) });
  for (const title of ["An idea", "Something else"]) {
    await board.worker.propose({ title });
    await board.runSweeps(600);
  }
  expect(board.posts).toHaveLength(1);
  await board.admin.testWebhook();
  await board.admin.sweep();
  expect(board.posts.at(-1).data.title).toBe("Something else");
});
