import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasHarnesses } from "../support/harness-programs.ts";
import { withModel } from "../support/harnesses.ts";
import { awaiting, sharedBoard } from "../support/runner.ts";

const board = sharedBoard();
const LAND = ["--land", "night"];
const checks = [{ kind: "command", run: "sh test.sh" }];
const FILES = { "test.sh": 'for t in tests/*.sh; do sh "$t" || exit 1; done\n', "tests/base.sh": "true\n" };

async function night(project, script, flags = [], options = {}) {
  const worked = await project.work(script, ["--worktree", ...LAND, ...flags], options);
  const verified = await project.verify([...LAND, "--squash", ...flags], options);
  return `${worked.stdout}${worked.stderr}${verified.stdout}${verified.stderr}`;
}

async function expectDone(id, said) {
  const { status, escalation } = await board.task(id);
  expect({ status, escalation }, said).toEqual({ status: "done", escalation: null });
}

test("the morning reads a night, sends one task back and reverts another, and the next night carries that out", async () => {
  const project = board.project({ ...FILES, "TODO.md": "- [ ] total\n- [ ] export\n" });
  const muster = async (...args) => (await project.start(args).done).stdout;
  const does = (name) =>
    `echo ${name} > ${name}.txt; echo 'test -f ${name}.txt' > tests/${name}.sh; sed -i.bak 's/ ] ${name}/x] ${name}/' TODO.md; rm TODO.md.bak; echo "Wrote ${name}."`;
  const exported = await board.add("Export orders", { checks });
  await expectDone(exported, await night(project, does("export")));
  const total = await board.add("Add a total", { checks });
  await expectDone(total, await night(project, does("total")));

  expect(await muster("review")).toMatch(/2 landed, 0 waiting[\s\S]+verified .* Export orders[\s\S]+`git merge night`/);
  expect(await muster("diff", total)).toMatch(/^\+\+\+ b\/total.txt\n@@.*\n\+total$/m);
  expect(await muster("diff", total)).not.toContain("export.txt");
  expect(await muster("log", total)).toMatch(/Run 1: .* works[\s\S]+says +Wrote total\.[\s\S]+end +Finished\./);

  expect(await muster("revert", exported)).toMatch(new RegExp(`${total} +also changed TODO.md +Add a total`));
  await muster("send-back", total, "Count in cents.", "--line", "total.txt:1: Say which unit.");
  expect(await muster("review")).toMatch(/to revert[\s\S]+sent back[\s\S]+2 tasks queued/);

  const said = await night(project, 'cat >> "$OUT/prompts"; echo "in cents" >> total.txt');
  for (const id of [total + 1, total + 2]) await expectDone(id, said);
  // The revert needed no agent, though its box is next to one that was ticked later.
  expect(project.read("prompts").match(/^# Task \d+/gm)).toEqual([`# Task ${total + 2}`]);
  expect(project.read("prompts")).toMatch(/Count in cents\.[\s\S]+total.txt" line 1[\s\S]+Say which unit\./);
  project.git("merge", "night");
  expect(project.git("ls-files").split("\n")).toEqual([
    "TODO.md",
    "test.sh",
    "tests/base.sh",
    "tests/total.sh",
    "total.txt",
  ]);
  expect(project.git("show", "HEAD:total.txt", "HEAD:TODO.md")).toBe("total\nin cents\n- [x] total\n- [ ] export");
  expect(await muster("review")).toMatch(/reverted[\s\S]+reworked[\s\S]+Your checkout has all that landed on night/);
  expect((await project.start(["audit"]).done).code).toBe(0);
});

test("a revert that conflicts goes to an agent, and one that breaks later work does not land", async () => {
  const project = board.project({ ...FILES, "price.txt": "1\n" });
  const first = await board.add("Raise the price", { checks });
  await night(project, "echo 2 > price.txt; echo rate > rate.txt");
  const later = await board.add("Name the currency", { checks });
  await expectDone(later, await night(project, "echo '2 euros' > price.txt; echo 'test -f rate.txt' > tests/rate.sh"));
  const tip = project.git("rev-parse", "night");

  const { task } = await board.admin.revert({ id: first });
  const said = await night(project, `cat - price.txt > "$OUT/seen"; echo '1 euro' > price.txt`);
  expect(project.read("seen")).toMatch(/left conflicts with later work in: price.txt[\s\S]+^>{7} [0-9a-f]{40}/m);
  expect(await board.task(task.id), said).toMatchObject({
    status: "queued",
    verification: { checks: [{ result: "fail" }] },
  });
  expect(project.git("rev-parse", "night")).toBe(tip);
});

test("secrets reach neither a transcript, a diff nor a summary, and the runner's own copy is whole", async () => {
  const project = board.project({ ...FILES, ".gitignore": ".env.test\n" });
  project.write({ ".env.test": "DB_PASSWORD=from-the-copied-file\n" });
  const id = await board.add("Leak everything", { checks });
  const script = '{ cat .env.test; echo "$SHOP_API_KEY"; } | tee leaked.txt; echo "$MUSTER_TOKEN"';
  await expectDone(
    id,
    await night(project, script, ["--copy", ".env.test"], { env: { SHOP_API_KEY: "from-the-environment" } }),
  );

  for (const command of [["log", "--full"], ["diff"], ["show", "--json"], ["comments"]]) {
    const { stdout } = await project.start([...command, id]).done;
    expect(stdout, command[0]).toContain("[secret]");
    expect(stdout, command[0]).not.toMatch(/from-the-|mst_/);
  }
  const kept = readdirSync(board.cli.home, { recursive: true }).filter((path) =>
    new RegExp(`task-${id}-\\w+\\.(jsonl|diff)$`).test(path),
  );
  expect(kept.map((path) => readFileSync(join(board.cli.home, path), "utf8").includes("from-the-environment"))).toEqual(
    [true, true],
  );
});

test("log --follow shows a run while it is live, as text, and ends when the task is held", async () => {
  const project = board.project(FILES);
  const id = await board.add("Take a while", { checks });
  const working = project.work(
    `printf 'first \\033]0;title\\007\\342\\200\\256line\\n'; ${awaiting("go")}; echo last; muster escalate --note Stuck`,
  );
  const following = project.start(["log", id, "--follow"]);
  await following.until(/first \\u202eline/);
  project.signal("go");
  const [{ code, stdout }] = await Promise.all([following.done, working]);
  expect(code).toBe(0);
  expect(stdout.match(/Run \d|says +first|says +last|end +Finished/g)).toHaveLength(4);
});

test.skipIf(!hasHarnesses()).each(["claude", "codex"])(
  "a run of %s reads as the same kinds of entry",
  async (harness) => {
    const { start, drain } = await withModel(board, ({ turn }) =>
      turn === 0 ? { run: "cat README.md | tee copy.md" } : { say: "Copied it." },
    );
    const id = await board.add("Copy the README", { checks });
    await drain("run", "--worktree", "--harness", harness);
    const { stdout } = await start("log", String(id), "--json").done;
    const entries = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect([...new Set(entries.map(({ type }) => type))]).toEqual(["prompt", "call", "result", "text", "end"]);
    expect(entries[2]).toMatchObject({ id: entries[1].id, text: expect.stringContaining("A project.") });
    expect(entries.at(-1).tokens).toBe((await board.task(id)).spent.tokens);
  },
);

test("work that needs no verifier has its diff attached by its worker", async () => {
  const project = board.project(FILES);
  const id = await board.add("Wait for CI", { checks: [{ kind: "fact", key: "ci/{task}", value: "green" }] });
  await project.work("echo new > new.txt", ["--worktree"]);
  expect((await project.start(["diff", id]).done).stdout).toMatch(/^diff --git a\/new.txt b\/new.txt\n[\s\S]+\+new\n$/);
});
