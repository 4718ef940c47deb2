import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { newBoard, refusal } from "../support/board.ts";
import { meteredBoard } from "../support/furnished-board.ts";

const PROOF = "0123456789abcdef0123456789abcdef";

function post(board, path, body, headers = { "x-muster-proof": PROOF }) {
  return board.fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** A client that sends what the console's would: the cookie of a sign-in, and a proof. */
function browser(board, response, proof = PROOF) {
  const cookie = response.headers.get("set-cookie")?.split(";")[0] ?? "";
  const extra = { cookie, ...(proof && { "x-muster-proof": proof }) };
  return board.connect(null, {
    fetch: (url, init) => board.fetch(url, { ...init, headers: { ...init.headers, ...extra } }),
  });
}

async function linkCode(board, token) {
  const { url } = await (await post(board, "/auth/links", {}, { authorization: `Bearer ${token}` })).json();
  expect(url).not.toContain(token);
  return new URL(url).hash.replace("#code=", "");
}

test("a token buys a cookie that scripts cannot read, that holds no token, and that costs no round trip", async () => {
  const board = await meteredBoard();
  const { token, name } = await board.agent("observer");
  const response = await post(board, "https://board.test/auth/sign-in", { token });
  const cookie = response.headers.get("set-cookie");
  expect(cookie).toMatch(/^__Host-muster=/);
  expect(cookie.split("; ")).toEqual(expect.arrayContaining(["HttpOnly", "Secure", "SameSite=Strict"]));
  expect(atob(cookie.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).not.toContain(token);

  const observer = browser(board, await post(board, "/auth/sign-in", { token }));
  board.cost();
  expect((await observer.whoami()).agent.name).toBe(name);
  expect(board.cost().trips).toBe(1);
  expect((await refusal(observer.propose({ title: "Not mine to add" }))).code).toBe("forbidden");
});

test("the cookie is worth nothing without its own proof, and a sign-in needs one", async () => {
  const board = await newBoard();
  const token = env.MUSTER_ADMIN_TOKEN;
  const response = await post(board, "/auth/sign-in", { token });
  for (const proof of [null, PROOF.replace("0", "1")])
    expect((await refusal(browser(board, response, proof).updatePolicy({ paused: true }))).code).toBe(
      "unauthenticated",
    );
  expect((await board.admin.getPolicy()).policy.paused).toBe(false);

  const reporter = await board.agent("reporter");
  const refused = [
    await post(board, "/auth/sign-in", { token }, {}),
    await post(board, "/auth/sign-in", { token: "mst_unknown" }),
    await post(board, "/auth/sign-in", { token: reporter.token }),
    await post(board, "/auth/sign-in", { code: "not.a.code" }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([400, 401, 403, 401]);
  expect(refused.filter(({ headers }) => headers.has("set-cookie"))).toEqual([]);
});

test.each([
  ["its token is rotated", (board, { name }) => board.admin.rotateToken({ name })],
  ["its agent is revoked", (board, { name }) => board.admin.revokeAgent({ name })],
  ["a week passes", (board) => board.clock.advance(7 * 86_400)],
  ["the admin token changes", (_, __, secrets) => Object.assign(secrets, { MUSTER_ADMIN_TOKEN: "another" })],
])("a session ends when %s", async (_, end) => {
  const secrets = {};
  const board = await newBoard({ secrets });
  const agent = await board.agent("operator");
  const session = browser(board, await post(board, "/auth/sign-in", { token: agent.token }));
  await session.whoami();
  await end(board, agent, secrets);
  expect((await refusal(session.whoami())).code).toBe("unauthenticated");
});

test("a link signs in once, even when it is followed twice at the same instant", async () => {
  const board = await newBoard();
  const { token, name } = await board.agent("observer");
  const code = await linkCode(board, token);
  const tries = await Promise.all([1, 2, 3].map(() => post(board, "/auth/sign-in", { code })));
  expect(tries.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  expect(
    (
      await browser(
        board,
        tries.find(({ ok }) => ok),
      ).whoami()
    ).agent.name,
  ).toBe(name);
  expect((await (await post(board, "/auth/sign-in", { code })).json()).detail).toMatch(/has been used/);
});

test("a link dies with two minutes or its token, and a session can neither make one nor stand for one", async () => {
  const board = await newBoard();
  const { token, name } = await board.agent("operator");
  const late = await linkCode(board, token);
  board.clock.advance(120);
  expect((await post(board, "/auth/sign-in", { code: late })).status).toBe(401);

  const cookie = (await post(board, "/auth/sign-in", { token })).headers.get("set-cookie").split(";")[0];
  expect((await post(board, "/auth/links", {}, { cookie, "x-muster-proof": PROOF })).status).toBe(401);
  expect((await post(board, "/auth/sign-in", { code: cookie.split("=")[1] })).status).toBe(401);

  const code = await linkCode(board, token);
  await board.admin.rotateToken({ name });
  expect((await post(board, "/auth/sign-in", { code })).status).toBe(401);
});

test("signing out ends the session on the board, so that a copy of both halves is worth nothing", async () => {
  const board = await newBoard();
  const signIn = () => post(board, "/auth/sign-in", { token: env.MUSTER_ADMIN_TOKEN });
  const [response, other] = [await signIn(), browser(board, await signIn())];
  const cookie = response.headers.get("set-cookie").split(";")[0];
  await post(board, "/auth/sign-out", {}, { cookie, "x-muster-proof": PROOF.replace("0", "1") });
  await browser(board, response).whoami();

  await post(board, "/auth/sign-out", {}, { cookie, "x-muster-proof": PROOF });
  expect((await refusal(browser(board, response).whoami())).code).toBe("unauthenticated");
  expect((await other.listSessions()).sessions).toMatchObject([{ agent: "admin", current: true }]);
});

test("an operator sees the sessions that work, and ends another's while its token goes on", async () => {
  const board = await newBoard();
  const [observer, rotated] = [await board.agent("observer"), await board.agent("observer")];
  const headers = { "x-muster-proof": PROOF, "user-agent": "Firefox" };
  const theirs = browser(board, await post(board, "/auth/sign-in", { token: observer.token }, headers));
  await post(board, "/auth/sign-in", { token: rotated.token });
  await board.admin.rotateToken({ name: rotated.name });

  const { sessions } = await board.admin.listSessions();
  expect(sessions).toMatchObject([{ agent: observer.name, browser: "Firefox", current: false }]);
  await board.admin.endSession({ id: sessions[0].id });
  expect((await refusal(theirs.whoami())).code).toBe("unauthenticated");
  await observer.whoami();
  expect((await refusal(board.admin.endSession({ id: sessions[0].id }))).code).toBe("not_found");
});

test("an agent's twenty-first session ends its oldest", async () => {
  const board = await newBoard();
  const sessions = [];
  for (let count = 0; count < 21; count += 1) {
    sessions.push(browser(board, await post(board, "/auth/sign-in", { token: env.MUSTER_ADMIN_TOKEN })));
    board.clock.advance(1);
  }
  expect((await refusal(sessions[0].whoami())).code).toBe("unauthenticated");
  expect((await sessions[1].listSessions()).sessions).toHaveLength(20);
});
