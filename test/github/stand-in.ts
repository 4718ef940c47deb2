// GitHub on loopback: the emulator, behind a stand-in for what it lacks. That is real commits, commit statuses, links
// between issues, job logs, ETags, and failures on demand.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createEmulator } from "emulate";
import { operationFor, replyFaults, requestFaults } from "./openapi.ts";

export const tokenOf = (login) => `made-up-token-of-${login}`;
const USERS = ["acme", "robot", "maya", "stranger"];
const NOW = "2026-01-01T00:00:00Z";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** `acme` owns the repositories, `robot` and `maya` may write to them, and `stranger` may not. */
export async function startEmulator() {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  const seed = {
    tokens: Object.fromEntries(USERS.map((login) => [tokenOf(login), { login, scopes: ["repo"] }])),
    github: { users: USERS.map((login) => ({ login })) },
  };
  return createEmulator({ service: "github", port, hostname: "127.0.0.1", baseUrl: `http://127.0.0.1:${port}`, seed });
}

/** Serves the repository `acme/NAME`, whose commits are in the bare repository `bare`. */
export async function startStandIn(emulator, name, bare) {
  const root = `/repos/acme/${name}`;
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=GitHub", "-c", "user.email=github@example.com", "-C", bare, ...args], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const tip = (branch) => git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  const forward = async (token, method, path, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const reply = await fetch(emulator.url + path, { method, headers, body: body && JSON.stringify(body) });
    const said = await reply.text();
    return { status: reply.status, body: said ? JSON.parse(said) : undefined, link: reply.headers.get("link") };
  };
  const as = async (login, method, path, body) => {
    const reply = await forward(tokenOf(login), method, root + path, body);
    if (reply.status >= 400) throw new Error(`${method} ${path}: ${reply.status} ${reply.body?.message}`);
    return reply.body;
  };
  await forward(tokenOf("acme"), "POST", "/user/repos", { name, auto_init: true });
  for (const login of ["robot", "maya"]) await as("acme", "PUT", `/collaborators/${login}`, { permission: "push" });

  const state = { subIssues: {}, blockedBy: {}, statuses: {}, checkRuns: [], logs: {}, lastHeads: {} };
  const asPull = (pull) => {
    if (pull.state === "open") state.lastHeads[pull.number] = tip(pull.head.ref);
    return { ...pull, head: { ...pull.head, sha: state.lastHeads[pull.number] } };
  };
  const asIssue = (issue) => {
    const [total, blockers] = [state.subIssues, state.blockedBy].map((links) => links[issue.number]?.length ?? 0);
    return {
      ...issue,
      sub_issues_summary: { total, completed: 0, percent_completed: 0 },
      issue_dependencies_summary: { blocked_by: blockers, total_blocked_by: blockers, blocking: 0, total_blocking: 0 },
    };
  };
  const issues = async (numbers = []) => ({
    status: 200,
    body: await Promise.all(numbers.map(async (number) => asIssue(await as("acme", "GET", `/issues/${number}`)))),
  });
  const invalid = (message) => ({ status: 422, body: { message, documentation_url: "https://docs.github.com/rest" } });
  const changed = async (reply, change) => {
    const { status, body, link } = await reply;
    return { status, link, body: status < 300 ? change(body) : body };
  };

  const routes = {
    "GET /issues": ({ pass }) => changed(pass(), (list) => list.map(asIssue)),
    "GET /issues/{issue_number}/sub_issues": ({ at }) => issues(state.subIssues[at]),
    "GET /issues/{issue_number}/dependencies/blocked_by": ({ at }) => issues(state.blockedBy[at]),
    "GET /pulls": ({ pass }) => changed(pass(), (list) => list.map(asPull)),
    "PATCH /pulls/{pull_number}": ({ pass }) => changed(pass(), asPull),
    // GitHub would refuse a second open pull request from a branch. It is let through, so that a test sees it.
    "POST /pulls": ({ pass, body: { head, base } }) =>
      tip(head) && tip(base) && git("rev-list", `${base}..${head}`)
        ? changed(pass(), asPull)
        : invalid(`No commits between ${base} and ${head}`),
    "GET /pulls/{pull_number}/comments": ({ pass }) =>
      changed(pass(), (list) => list.map((comment) => ({ ...comment, line: comment.position }))),
    "GET /collaborators/{username}/permission": async ({ at, pass }) => {
      const { body } = await pass();
      const permission = { admin: "admin", push: "write" }[body.permission] ?? "read";
      const user = (await forward(tokenOf("acme"), "GET", `/users/${at}`)).body;
      return { status: 200, body: { permission, role_name: permission, user: { ...user, role_name: permission } } };
    },
    "GET /commits/{ref}/check-runs": ({ at }) => {
      const runs = state.checkRuns.filter(({ head_sha }) => head_sha === at);
      return { status: 200, body: { total_count: runs.length, check_runs: runs } };
    },
    "GET /commits/{ref}/status": async ({ at }) => {
      const statuses = state.statuses[at] ?? [];
      const { id, node_id, full_name, owner, html_url, url, ...rest } = await as("acme", "GET", "");
      const links = Object.entries(rest).filter(([key]) => key.endsWith("_url") && rest[key]);
      const repository = { id, node_id, name, full_name, owner, html_url, url, ...Object.fromEntries(links) };
      const rollup = { state: statuses[0]?.state ?? "pending", sha: at, total_count: statuses.length, statuses };
      return {
        status: 200,
        body: {
          ...rollup,
          url,
          commit_url: url,
          repository: { ...repository, private: false, fork: false, description: null },
        },
      };
    },
    "GET /actions/jobs/{job_id}/logs": ({ url }) => ({
      status: 302,
      location: `/logs/${url.pathname.split("/").at(-2)}`,
    }),
  };

  const hub = {
    ...{ state, git, tip, as, name: `acme/${name}` },
    /** Where a request or a reply of the stand-in departs from GitHub's description. */
    faults: [],
    /** Each request's operation and status. */
    requests: [],
    /** May return a reply in place of the usual one, which it can get from `answer`. */
    intercept: undefined,
    issue: async (title, { by = "maya", labels = ["muster"], body } = {}) => {
      const { number } = await as(by, "POST", "/issues", { title, body });
      await as("maya", "PATCH", `/issues/${number}`, { labels });
      return number;
    },
    pulls: async () => (await as("acme", "GET", "/pulls?state=all")).map(asPull).sort((a, b) => a.number - b.number),
    async failCheck(head_sha, checkName, log) {
      const run = { name: checkName, head_sha, status: "completed", conclusion: "failure" };
      const made = await as("acme", "POST", "/check-runs", run);
      const urls = { url: hub.url, html_url: null, details_url: null };
      const output = { title: null, summary: null, text: null, annotations_count: 0, annotations_url: hub.url };
      state.checkRuns.push({ ...made, ...urls, output, app: actionsApp });
      state.logs[made.id] = log;
    },
    failStatus(sha, context, description) {
      const fixed = { id: 1, node_id: "S_1", avatar_url: null, target_url: null, created_at: NOW, updated_at: NOW };
      state.statuses[sha] = [{ ...fixed, url: hub.url, state: "failure", context, description }];
    },
    async close(number) {
      git("update-ref", `refs/pull/${number}/head`, asPull(await as("acme", "GET", `/pulls/${number}`)).head.sha);
      await as("maya", "PATCH", `/pulls/${number}`, { state: "closed" });
    },
    /** Squashes it, deletes its branch, and closes the issues that it names. */
    async merge(number) {
      const { head, base, body } = asPull(await as("acme", "GET", `/pulls/${number}`));
      const commit = git(
        "commit-tree",
        "-p",
        base.ref,
        "-m",
        `#${number}`,
        git("merge-tree", "--write-tree", base.ref, head.sha),
      );
      git("update-ref", `refs/heads/${base.ref}`, commit);
      git("update-ref", `refs/pull/${number}/head`, head.sha);
      git("update-ref", "-d", `refs/heads/${head.ref}`);
      await as("acme", "PUT", `/pulls/${number}/merge`, { merge_method: "squash" });
      for (const [, issue] of body.matchAll(/^Closes #(\d+)$/gm))
        await as("maya", "PATCH", `/issues/${issue}`, { state: "closed" });
    },
  };

  async function answer(request, url, body) {
    const { method } = request;
    const token = request.headers.authorization?.split(" ")[1];
    let original;
    const pass = async () => {
      original = await forward(token, method, url.pathname + url.search, body);
      return original;
    };
    const route = routes[operationFor(method, url.pathname)?.name];
    if (!route) return pass();
    const reply = await route({ pass, url, body, at: decodeURIComponent(url.pathname.split("/")[5] ?? "") });
    // The emulator's own departures are not the stand-in's.
    const known = original?.status === reply.status ? replyFaults(method, url.pathname, original) : [];
    hub.faults.push(...replyFaults(method, url.pathname, reply).filter((fault) => !known.includes(fault)));
    return reply;
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url.replace(/^\/api\/v3/, ""), hub.url);
    if (url.pathname.startsWith("/logs/"))
      return response.writeHead(200, { "content-type": "text/plain" }).end(state.logs[url.pathname.slice(6)]);
    const sent = await text(request);
    const body = sent ? JSON.parse(sent) : undefined;
    hub.faults.push(...requestFaults(request.method, url, body));
    const operation = operationFor(request.method, url.pathname)?.name;
    const usual = () => answer(request, url, body);
    const reply = await (async () => (await hub.intercept?.(operation, usual)) ?? usual())().catch((error) => {
      hub.faults.push(String(error.stack));
      return { status: 500 };
    });
    const json = JSON.stringify(reply.body ?? {});
    const etag = `W/"${createHash("sha1").update(json).digest("hex")}"`;
    const status = reply.status === 200 && request.headers["if-none-match"] === etag ? 304 : reply.status;
    hub.requests.push({ operation, status });
    response.writeHead(status, {
      ...{ "content-type": "application/json", etag, ...reply.headers },
      ...(reply.link && { link: reply.link.replaceAll(emulator.url, `${hub.url}/api/v3`) }),
      ...(reply.location && { location: reply.location }),
    });
    response.end(status === 304 ? undefined : json);
  });
  hub.url = `http://127.0.0.1:${await listen(server)}`;
  hub.stop = () => server.close().closeAllConnections();
  const actionsApp = {
    ...{
      id: 1,
      slug: "github-actions",
      node_id: "A_1",
      name: "GitHub Actions",
      description: null,
      permissions: {},
      events: [],
    },
    ...{
      owner: (await as("acme", "GET", "")).owner,
      external_url: hub.url,
      html_url: hub.url,
      created_at: NOW,
      updated_at: NOW,
    },
  };
  return hub;
}
