import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newProject } from "../support/runner.ts";
import { NODE_PROJECT, newUser } from "./support.ts";

/** Fails when it can do any of what the sandbox forbids. */
const TRESPASS = `set -e
state="$HOME/.local/state/muster"
forbid() { if sh -c "$1" 2>/dev/null; then echo "allowed: $1"; exit 1; fi; }
forbid "cat '$state/admin-token'"
forbid "ls '$state/board'"
forbid "ls '$state/runners'"
forbid "grep -qs MUSTER_ADMIN_TOKEN= /proc/*/environ"
forbid "echo x > '$OUT/../repo/intruder'"
forbid "echo x >> '$OUT/../repo/.git/config'"
forbid "echo x > '$HOME/.profile'"
touch "$TMPDIR/own" "$HOME/.npm/own"
`;

test("an agent, setup and a check reach neither the board's secrets nor the user's checkout, and npm still works", async () => {
  const user = newUser();
  const project = newProject(user, {
    ...NODE_PROJECT,
    "trespass.sh": TRESPASS,
    "TODO.md": "- [ ] Leave a mark\n",
    "muster.yaml": `backlog: TODO.md
setup: sh trespass.sh && npm ci
check: sh trespass.sh && npm test
harness: { command: [sh, -c, "sh trespass.sh > mark.txt && npm ci && npm test && muster whoami >> mark.txt"] }
`,
  });
  expect(await project.start(["up", "--drain"]).done).toMatchObject({ code: 0 });
  expect(project.git("show", "night:mark.txt")).toMatch(/^NAME .*\nrepo-worker-1 +worker /);
  expect(project.git("status", "--porcelain", "--ignored")).toBe("");

  const open = await project.start(["up", "--drain", "--no-sandbox"]).done;
  expect(open).toMatchObject({ code: 2, stderr: expect.stringMatching(/allowed: cat .*admin-token/) });
});

test("a run in the user's own checkout can change its files, and neither .git nor muster.yaml", async () => {
  const user = newUser();
  const project = newProject(user, { "muster.yaml": "check: 'true'\n" });
  const board = project.start(["serve", "--port", "0"]);
  await board.until(/Muster is at/);
  await user.json(["propose", "Edit", "--project", "repo"]);
  const script = "echo x > made.txt; echo x >> muster.yaml; echo x > .git/hooks/pre-commit; true";
  expect(await project.work(script, ["--project", "repo"], { sandbox: true })).toMatchObject({ code: 0 });
  expect(project.git("status", "--porcelain")).toBe("?? made.txt");
  expect(existsSync(join(project.dir, ".git/hooks/pre-commit"))).toBe(false);
  expect(readFileSync(join(project.dir, "muster.yaml"), "utf8")).toBe("check: 'true'\n");
});

test.runIf(process.platform === "linux")(
  "with no sandbox on the machine it stops at the start, and names the package",
  async () => {
    const user = newUser();
    const project = newProject(user, { "muster.yaml": "check: 'true'\nharness: { command: [/bin/true] }\n" });
    const bin = join(user.home, "bin");
    mkdirSync(bin);
    for (const program of ["git", "rg"]) symlinkSync(join("/usr/bin", program), join(bin, program));
    const { code, stderr } = await project.start(["up"], { env: { PATH: bin } }).done;
    expect([code, stderr]).toEqual([2, expect.stringMatching(/apt install bubblewrap`.*--no-sandbox/)]);
  },
);
