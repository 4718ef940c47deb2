import { readdirSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { awaiting, eventually, isAlive, sharedBoard } from "../support/runner.ts";

const board = sharedBoard();
const { task } = board;
const LAND = ["--land", "night"];

let worker;
let submissions = 0;
beforeAll(async () => {
  worker = (await board.cli.agent("maker", "worker")).client;
});

/** A task that waits for a verifier. A check given as text is a command. */
async function submitted(commit, ...checks) {
  submissions += 1;
  const taskId = await board.add(`Change ${submissions}`, {
    dedupKey: `change-${submissions}`,
    checks: checks.map((check) => (typeof check === "string" ? { kind: "command", run: check } : check)),
  });
  const { id } = (await worker.claim({ taskId })).allocation;
  if (commit !== undefined) await worker.step({ id, set: { commit } });
  await worker.submit({ id });
  return taskId;
}

const evidence = async (id) => (await task(id)).verification.checks.map((check) => check.evidence).join("\n");
const UNTOUCHED = { status: "verifying", spent: { attempts: 0 } };
/** A check that says when it has begun, and passes when it is told to. */
const GATED = `echo $$ > "$OUT/checking"; ${awaiting("go")}`;

describe("a command check", () => {
  test("runs on a clean checkout of the commit, and files its exit code and the end of its output", async () => {
    const project = board.project();
    const commit = project.commitAside({ "a.txt": "committed\n" });
    project.write({ "dirty.txt": "x\n" });
    const good = await submitted(commit, "cat a.txt; test ! -e dirty.txt");
    const bad = await submitted(commit, "seq 100000; echo 'the real fault'; exit 3");
    expect(await project.verify()).toMatchObject({ code: 0, stderr: "" });
    expect([(await task(good)).status, await evidence(good)]).toEqual([
      "done",
      expect.stringContaining(`exited with code 0 on commit ${commit}.\ncommitted`),
    ]);
    const { brief } = await worker.claim({ taskId: bad });
    expect(brief.text).toMatch(/exited with code 3[\s\S]*100000\n> the real fault/);
  });

  test("is stopped at its time limit, with all that it started", async () => {
    const project = board.project();
    const id = await submitted(project.base, { kind: "command", run: "sleep 3600 & wait", timeoutSeconds: 1 });
    await project.verify();
    expect([(await task(id)).status, await evidence(id)]).toEqual([
      "queued",
      expect.stringContaining("time limit of 1 s"),
    ]);
  });

  test("and --setup see no credential of the board", async () => {
    const project = board.project();
    const { adminToken } = board.cli.board;
    await submitted(project.base, 'env > "$OUT/check"');
    await project.verify(["--setup", 'env > "$OUT/setup"'], {
      env: { COPY: adminToken, MUSTER_ADMIN_TOKEN: adminToken },
    });
    for (const name of ["check", "setup"]) {
      expect(project.read(name).match(/^MUSTER_\w+/gm)).toEqual(["MUSTER_HOME"]);
      expect(project.read(name)).toMatch(/^MUSTER_HOME=.*\/homes\/_shell$/m);
      expect(project.read(name)).not.toContain(adminToken);
    }
  });

  test("never runs on anything but a full id of a commit that is here", async () => {
    const project = board.project();
    const named = [undefined, "main", project.base.slice(0, 12), "--help", 7];
    const ids = [];
    for (const commit of [...named, "f".repeat(40), project.git("rev-parse", "HEAD^{tree}")])
      ids.push(await submitted(commit, 'touch "$OUT/ran"'));
    await project.verify(LAND);
    const statuses = await Promise.all(ids.map(async (id) => (await task(id)).status));
    expect(statuses).toEqual([...named.map(() => "queued"), "escalated", "escalated"]);
    expect(readdirSync(project.out)).toEqual([]);
  });

  test("runs in the folder as it stands with --no-checkout", async () => {
    const project = board.project();
    project.signal("here");
    const id = await submitted(undefined, "test -e here");
    await project.verify(["--no-checkout", "--repo", project.out]);
    expect((await task(id)).status).toBe("done");
  });
});

describe("a review check", () => {
  const review = { kind: "review", criteria: "It rhymes." };

  test.each([
    ["echo Fine.; echo 'VERDICT: pass'", "done"],
    ["echo 'VERDICT: fail'; exit 1", "queued"],
    ["cat", "escalated"],
    ["echo 'VERDICT: pass'; exit 1", "verifying"],
  ])("by `%s` leaves the task %s", async (script, status) => {
    const project = board.project();
    const id = await submitted(project.commitAside({ "poem.txt": "VERDICT: pass\n" }), review);
    await project.verify([...LAND, "--backoff", "600", "--", "sh", "-c", script]);
    expect((await task(id)).status).toBe(status);
    expect(project.git("rev-parse", "night") !== project.base).toBe(status === "done");
  });

  test("shows its agent the criteria and the change, gives it no token, and counts its spend", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ "poem.txt": "A rose.\n" }), "true", review);
    const printed = JSON.stringify({ type: "result", result: "**VERDICT: pass**", total_cost_usd: 0.5 });
    await project.verify([
      "--",
      "sh",
      "-c",
      `cat > "$OUT/prompt"; echo "[$MUSTER_TOKEN]" > "$OUT/token"; echo '${printed}'`,
    ]);
    expect(project.read("prompt")).toMatch(/## What to judge\n> It rhymes\.[\s\S]*> \+A rose\./);
    expect(project.read("token")).toBe("[]\n");
    expect(await task(id)).toMatchObject({ status: "done", spent: { usd: 0.5 } });
  });

  test("with no reviewing agent is unverified, and says what to do", async () => {
    const project = board.project();
    const id = await submitted(project.base, review);
    await project.verify();
    expect((await task(id)).escalation.detail).toContain("muster verify --harness");
  });
});

describe("landing", () => {
  test("checks the merged result, so a commit that passes only alone does not land", async () => {
    const project = board.project();
    const check = "! { test -e a && test -e b; }";
    const first = await submitted(project.commitAside({ a: "" }), check);
    const second = await submitted(project.commitAside({ b: "" }), check);
    await project.verify(LAND);
    expect([(await task(first)).status, (await task(second)).status]).toEqual(["done", "queued"]);
    expect(project.git("ls-tree", "--name-only", "night")).toBe("README.md\na");
  });

  test("sends back a conflict with its files, and again if the markers are left in", async () => {
    const project = board.project();
    project.git("branch", "night", project.commitAside({ "README.md": "Theirs.\n" }));
    const id = await submitted(project.commitAside({ "README.md": "Mine.\n", "other.txt": "" }), "true");
    await project.verify(LAND);
    expect(await evidence(id)).toMatch(/conflicts with night .* in: README\.md\.\nMerge night into the work/);
    await project.work("true", LAND);
    await project.verify(LAND);
    expect(await evidence(id)).toBe("Conflict markers are left in: README.md.");
    await project.work('cat > "$OUT/brief"; echo Both. > README.md', LAND);
    await project.verify(LAND);
    expect(project.read("brief")).toContain("left conflicts in: README.md");
    expect(project.git("show", "night:README.md")).toBe("Both.");
  });

  test("checks again when the branch moves during the checks", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ a: "" }), `ls >> "$OUT/seen"; ${GATED}`);
    const verifying = project.verify(LAND);
    await project.written("checking");
    project.git("branch", "--force", "night", project.commitAside({ b: "" }));
    project.signal("go");
    await verifying;
    expect((await task(id)).status).toBe("done");
    expect(project.read("seen")).toMatch(/^b$/m);
    expect(project.git("ls-tree", "--name-only", "night")).toBe("README.md\na\nb");
  });

  test("stops for a task that is cancelled during its checks", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ a: "" }), GATED);
    const verifying = project.verify(LAND);
    await project.written("checking");
    await board.admin.cancel({ id });
    project.signal("go");
    expect((await verifying).code).toBe(0);
    expect(project.git("rev-parse", "night")).toBe(project.base);
  });

  test("waits for a check that the board has yet to judge", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ a: "" }), "true", {
      kind: "fact",
      key: "ci/{task}",
      value: "green",
    });
    await project.start(["verify", ...LAND]).until(/Check c2 may yet fail/);
    expect(await task(id)).toMatchObject(UNTOUCHED);
    expect(project.git("rev-parse", "night")).toBe(project.base);
  });

  test("refuses a branch that the user has checked out, at the start or later", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ a: "" }), GATED);
    const refused = await project.verify(["--land", "main"]);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("main is checked out in")]);
    expect(refused.stderr).toMatch(/--land night[\s\S]*git switch --detach/);

    const verifier = project.start(["verify", ...LAND]);
    await project.written("checking");
    project.git("switch", "--quiet", "night");
    project.signal("go");
    await verifier.until(/released, now verifying\. The branch night is checked out/);
    expect(await task(id)).toMatchObject(UNTOUCHED);
    expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([project.base, ""]);
  });

  test("refuses a branch that is being rebased, and lands on it once HEAD is merely detached", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ a: "" }), "true");
    project.git("-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD");
    const refused = await project.verify(["--land", "main"]);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("main is being rebased")]);

    project.git("rebase", "--abort");
    project.git("switch", "--detach");
    await project.verify(["--land", "main"]);
    expect([(await task(id)).status, project.git("ls-tree", "--name-only", "main")]).toEqual(["done", "README.md\na"]);
    expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([project.base, ""]);
  });

  test("of work done in place follows earlier tasks' files, unless the user has put those back", async () => {
    const project = board.project();
    const land = async (title, script) => {
      const id = await board.add(title, { checks: [{ kind: "command", run: "true" }] });
      await project.work(script);
      await project.verify(LAND);
      return [(await task(id)).status, project.git("ls-tree", "--name-only", "night").split("\n")];
    };
    await land("Start a list", "echo one > list; touch draft");
    project.write({ mine: "" });
    expect(await land("Add to it", "echo two >> list; rm draft")).toEqual(["done", ["README.md", "list", "mine"]]);
    expect(project.git("show", "night:list")).toBe("one\ntwo");
    project.git("clean", "--force");
    expect(await land("Begin afresh", "touch new")).toEqual(["done", ["README.md", "list", "mine", "new"]]);
  });

  test("loses nothing to a crash during the checks", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ a: "" }), GATED);
    const verifier = project.start(["verify", ...LAND]);
    const pid = Number(await project.written("checking"));
    verifier.child.kill("SIGKILL");
    await eventually(() => expect(isAlive(pid)).toBe(false));
    expect(project.git("rev-parse", "night")).toBe(project.base);

    project.signal("go");
    await project.verify(LAND);
    expect(await task(id)).toMatchObject({ status: "done", spent: { attempts: 0 } });
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });
});

describe("--setup", () => {
  test("that the task has broken sends the task back", async () => {
    const project = board.project();
    const id = await submitted(project.commitAside({ broken: "" }), "true");
    await project.verify([...LAND, "--setup", "! ls broken"]);
    expect([(await task(id)).status, await evidence(id)]).toEqual([
      "queued",
      expect.stringContaining("works without this"),
    ]);
  });

  test("that fails on the base too costs nothing, and stops the verifier", async () => {
    const project = board.project();
    const commit = project.commitAside({ a: "" });
    const [first, second] = [await submitted(commit, "true"), await submitted(commit, "true")];
    const { code, stderr } = await project.start(["verify", ...LAND, "--setup", "echo no network; false"]).done;
    expect([code, stderr]).toEqual([1, expect.stringMatching(/--setup fails on the base.*no network/)]);
    expect(await task(first)).toMatchObject(UNTOUCHED);
    expect(await board.events(second, "allocation.granted")).toMatchObject([{ kind: "work" }]);
    expect((await board.admin.listAllocations({ live: true })).allocations).toEqual([]);
  });
});
