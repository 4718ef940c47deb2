import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { acquireIdentities } from "../../client/runner/identities.ts";
import { createClient } from "../../client/sdk/index.ts";
import { LAND, landingBoard } from "../support/landing.ts";
import { awaiting } from "../support/runner.ts";
import { writeFiles } from "../support/scratch-repository.ts";
import { startEmulator, startStandIn, tokenOf } from "./stand-in.ts";
import { AGENT, addRemote } from "./support.ts";

const board = landingBoard();
const REMOTE = ["--remote", "origin", ...LAND];

/** Clones that share only a bare remote, each with a MUSTER_HOME of its own. */
function machines(count) {
  const first = board.project();
  const bare = addRemote(first);
  const clones = Array.from({ length: count }, (_, index) => {
    const dir = join(first.out, `clone-${index}`);
    execFileSync("git", ["clone", "--quiet", "--no-local", bare, dir]);
    const options = { env: { MUSTER_HOME: `${dir}-home` } };
    const flags = ["--repo", dir, ...REMOTE];
    return {
      git: (...args) => first.git("-C", dir, ...args),
      work: (script, more = []) => first.work(script, [...flags, ...more], options),
      verify: () => first.verify([...flags, "--squash"], options),
    };
  });
  return { ...first, bare, clones, remote: (...args) => first.git("-C", bare, ...args) };
}

test("a task moves between two workers, and a third machine lands it", async () => {
  const { clones, remote, base } = machines(3);
  const [one, two, three] = clones;
  one.git("commit", "--quiet", "--allow-empty", "-m", "Private");
  const id = await board.addChecked("grep -q third notes");
  // An earlier board left a branch of the same name.
  const foreign = remote("commit-tree", "-m", "Foreign", "main^{tree}");
  remote("branch", `muster/task-${id}`, foreign);
  for (const [clone, word] of [
    [one, "first"],
    [two, "second"],
  ]) {
    await clone.work(`echo ${word} >> notes; muster escalate --note "Go on elsewhere."`);
    await board.admin.resolve({ id, action: "retry", ifMatch: (await board.task(id)).etag });
  }
  await one.work("echo third >> notes");
  const { stdout } = await three.verify();
  expect(await board.outcome(id), stdout).toBe("done, 0");
  expect(remote("show", "night:notes")).toBe("first\nsecond\nthird");
  expect(remote("rev-parse", "night^")).toBe(base);
  expect(remote("log", "--all", "--format=%s")).not.toContain("Private");
  expect(remote("for-each-ref", "--format=%(objectname)", "refs/heads/muster")).toBe(foreign);
  expect(three.git("rev-parse", "night")).toBe(remote("rev-parse", "night"));
});

test("two verifiers that check against the same tip both land", async () => {
  const { clones, remote, written, signal } = machines(2);
  const ids = [];
  for (const name of ["a", "b"]) ids.push(await board.addChecked(`echo > "$OUT/${name}"; ${awaiting("go")}`));
  await clones[0].work('echo "$MUSTER_TASK" > "file-$MUSTER_TASK"');
  const verifying = clones.map((clone) => clone.verify());
  await Promise.all([written("a"), written("b")]);
  signal("go");
  const said = (await Promise.all(verifying)).map(({ stdout }) => stdout).join("");
  expect(said).toContain("night moved during the checks");
  expect(await Promise.all(ids.map(board.outcome))).toEqual(["done, 0", "done, 0"]);
  expect(remote("diff", "--name-only", "main", "night").split("\n")).toEqual(ids.map((id) => `file-${id}`));
});

test("a landing that another machine pushed and never reported is recorded, and not made again", async () => {
  const { clones, remote } = machines(1);
  const id = await board.addChecked("true");
  await clones[0].work("echo one > notes");
  const pushed = remote("commit-tree", "-p", "night", "-m", `Job\n\nMuster-Task: ${id}`, `muster/task-${id}^{tree}`);
  remote("update-ref", "refs/heads/night", pushed);
  await clones[0].verify();
  expect([(await board.task(id)).result.landed.commit, remote("rev-parse", "night")]).toEqual([pushed, pushed]);
});

test("`muster up` makes a pull request of an issue, and its agent, setup and check can read no credential", async () => {
  const probe = (who) =>
    `(env; cat ~/.ssh/key ~/.git-credentials ~/.config/gh/hosts.yml ~/store "$REPO/.git/config"; test -S "$SOCKET" && echo made-up-socket; cat ~/plain) > "$OUT/${who}" 2>&1`;
  const repo = board.project();
  const emulator = await startEmulator();
  const hub = await startStandIn(emulator, "shop", addRemote(repo));
  const SOCKET = join(board.cli.home, "agent.sock");
  const socket = createServer();
  await once(socket.listen(SOCKET), "listening");
  onTestFinished(() => Promise.all([hub.stop(), emulator.close(), socket.close()]));
  const stores = [".ssh/key", ".git-credentials", ".config/gh/hosts.yml", "store"];
  writeFiles(board.cli.home, {
    ...Object.fromEntries(stores.map((name) => [name, "made-up-secret"])),
    plain: "readable",
  });
  repo.git("config", "http.https://example.com/.extraheader", "AUTHORIZATION: basic made-up-secret");
  repo.git("config", "credential.helper", "store --file ~/store");
  const config = {
    ...{ project: "confined", setup: probe("setup"), check: probe("check"), sandbox: { write: repo.out } },
    ...{
      harness: { command: ["sh", "-c", `${probe("agent")}; ${AGENT}`] },
      github: { issues: "muster", url: hub.url },
    },
  };
  repo.write({ "muster.yaml": JSON.stringify(config) });
  await hub.issue("Add a cart", { body: "RUN: echo one > cart" });

  const token = tokenOf("robot");
  const env = {
    GITHUB_TOKEN: token,
    COPY: token,
    SSH_AUTH_SOCK: SOCKET,
    SOCKET,
    REPO: repo.dir,
    GITHUB_ACTIONS: "true",
  };
  const { code, stdout, stderr } = await repo.start(["up", "--drain", "--no-preflight"], { env }).done;
  expect([code, await hub.pulls()], stdout + stderr).toMatchObject([0, [{ title: "Add a cart" }]]);
  expect(stdout).not.toContain("git merge");
  for (const who of ["agent", "setup", "check"]) {
    expect(repo.read(who)).toContain("readable");
    expect(repo.read(who).match(/made-up-\w+|SSH_AUTH_SOCK/g)).toBeNull();
  }
  expect(stdout).toContain("running as confined-ci-worker-1");
  expect(hub.faults).toEqual([]);
});

test("a workflow that an agent wrote reaches no branch before an operator accepts it", async () => {
  const { clones, remote } = machines(2);
  const id = await board.addChecked("true");
  await clones[0].work("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/new.yml");
  await clones[1].verify();
  expect(await board.outcome(id)).toBe("changed_checks, 0");
  expect(remote("log", "--branches", "--format=%h", "--", ".github")).toBe("");

  await board.admin.resolve({ id, action: "accept" });
  await clones[1].verify();
  expect(remote("show", "night:.github/workflows/new.yml")).toBe("on: push");
  expect(remote("for-each-ref", "refs/muster/branches")).toBe("");
});

test("runs of a workflow take over the agents of earlier ones, unless those may be alive", async () => {
  onTestFinished(() => vi.unstubAllEnvs() && vi.useRealTimers());
  vi.stubEnv("GITHUB_ACTIONS", "true");
  const operator = { url: board.cli.board.url, token: board.cli.board.adminToken, agent: { role: "operator" } };
  const onFreshDisk = async (disk) => {
    vi.stubEnv("MUSTER_HOME", join(board.cli.home, disk));
    const [{ name, token }] = await acquireIdentities(operator, "worker", { jobs: 1, remote: "origin" });
    expect((await createClient({ url: operator.url, token }).whoami()).agent.name).toBe(name);
    return name;
  };
  expect([await onFreshDisk("first"), await onFreshDisk("second")]).toEqual(["ci-worker-1", "ci-worker-2"]);
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await onFreshDisk("third")).toBe("ci-worker-1");
});
