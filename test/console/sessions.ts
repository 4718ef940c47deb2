import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { hold } from "../../client/demo/showcase/acts.ts";
import { newShell, startProcess } from "../support/cli.ts";
import { expectAccessible, loaded, newPage, openConsole, PATIENCE, visit } from "./browser.ts";
import { pagesOf, sharedBoard } from "./stage.ts";

const HOSTILE = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>[a](javascript:1)`;

export function sessionTests() {
  const stage = sharedBoard();

  test("an empty board, a slow one and a failing one each say so", async () => {
    const page = await openConsole(stage.board);
    const empties = {
      "/": "Nothing needs you",
      "/review": "Nothing to review",
      "/spend": "Nothing was spent",
      "/schedules": "No schedules",
      "/policy?show=projects": "No projects",
      "/allocations": "Nobody holds a task",
      "/tasks": "No tasks yet",
      "/mail": "No messages",
      "/plots": "No work in this period",
      "/plots?show=chains": "No turns",
      "/facts": "No facts",
      "/effects": "No effects",
      "/tasks/404": "no task 404",
      "/tasks/abc": "no such page",
      "/tasks?status=all&order=any": "No tasks yet",
      "/nowhere": "no such page",
    };
    for (const [path, text] of Object.entries(empties)) {
      await visit(page, path);
      await page.getByText(text).waitFor();
      expect(await page.getByRole("alert").count(), path).toBe(0);
    }
    await expectAccessible(page, "empty");

    const request = new Promise((resolve) => page.route("**/v1/agents*", resolve));
    await page.keyboard.type("gg");
    await page.getByRole("status", { name: "Loading" }).waitFor();
    await expectAccessible(page, "loading");
    await (await request).fulfill({
      status: 500,
      json: { code: "internal", detail: "It broke.", hint: "Tell someone." },
    });
    await page.getByRole("alert").getByText("It broke. Tell someone.").waitFor();
    await expectAccessible(page, "error");
    await page.unroute("**/v1/agents*");
    await page.getByRole("button", { name: "Try again" }).click();
    await page.getByText("script-atlas").waitFor();

    await stage.add("Nobody asks for this");
    await visit(page, "/allocations");
    await page.getByText("1 task is ready, and no agent is asking for work").waitFor();
  });

  test("the home page shows both of its parts loading, and one error when neither loads", async () => {
    const page = await openConsole(stage.board);
    const { promise: failure, resolve: fail } = Promise.withResolvers();
    await page.route(/\/v1\/(attention|activity)/, (route) => failure.then(() => route.abort()));
    await page.reload();
    await expect.poll(() => page.locator(".skeleton i:visible").count(), PATIENCE).toBe(6);
    fail();
    await page.locator("main > [role=alert]").waitFor();
    await expect.poll(() => page.locator(".digest").count(), PATIENCE).toBe(0);
  });

  test("outside a secure context it asks for HTTPS, and for no token", async () => {
    const page = await newPage();
    await page.addInitScript(() => Object.defineProperty(window, "isSecureContext", { value: false }));
    await page.goto(stage.board.url);
    await page.getByText("needs HTTPS").waitFor();
    expect(await page.getByLabel("Token").count()).toBe(0);
  });

  test("signing in leaves the token in no address and no storage, and revoking the agent signs it out", async () => {
    const { token } = await stage.admin.createAgent({ name: "night-shift", role: "operator" });
    const page = await newPage();
    const addresses = [];
    page.on("request", (request) => addresses.push(request.url()));
    const response = await page.goto(`${stage.board.url}/agents`);
    expect(response.headers()["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self'; /);
    expect(response.headers()["content-security-policy"]).not.toMatch(/unsafe|\*/);
    const signIn = async (text) => {
      await page.getByLabel("Token").fill(text);
      await page.keyboard.press("Enter");
    };
    await signIn("mst_wrong");
    await page.getByText("unknown or revoked").waitFor();
    await expectAccessible(page, "sign-in");
    await signIn(token);
    await page.getByRole("table", { name: "Agents" }).waitFor();
    await page.reload();
    await page.getByRole("table", { name: "Agents" }).waitFor();
    expect(await page.evaluate(() => [document.cookie, sessionStorage.length])).toEqual(["", 0]);
    expect(JSON.stringify([addresses, await page.context().storageState()])).not.toContain(token);

    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Token").waitFor();
    await expect.poll(() => page.context().cookies(), PATIENCE).toEqual([]);
    await signIn(token);
    await page.locator(".liveness.live").waitFor();
    await stage.admin.revokeAgent({ name: "night-shift" });
    await page.getByLabel("Token").waitFor();
  });

  test("an operator ends another browser's session by keyboard", async () => {
    const { token } = await stage.admin.createAgent({ name: "left-open", role: "operator" });
    const page = await openConsole(stage.board);
    const other = await openConsole(stage.board, { token });
    await visit(page, "/agents?show=sessions");
    await page.getByRole("row", { name: "this browser" }).waitFor();
    await page.getByRole("row", { name: "left-open" }).and(page.locator("[aria-current]")).waitFor();
    await page.keyboard.press("e");
    await other.getByLabel("Token").waitFor();
    expect((await stage.admin.listSessions()).sessions.map(({ agent }) => agent)).not.toContain("left-open");
  });

  test("the link from muster open signs in once, and leaves the address", async () => {
    const shell = newShell({ MUSTER_URL: stage.board.url, MUSTER_TOKEN: stage.board.adminToken, BROWSER: "true" });
    const { code, stdout, stderr } = await shell.muster(["open"]).finally(shell.remove);
    expect([code, stderr]).toEqual([0, expect.stringContaining("Opened in your browser")]);
    const [first, second] = [await newPage(), await newPage()];
    await first.goto(stdout.trim());
    await first.getByRole("heading", { name: "Attention" }).waitFor();
    expect(first.url()).toBe(`${stage.board.url}/`);
    await second.goto(stdout.trim());
    await second.getByText("has expired, or has been used").waitFor();
  });

  test("markup from an agent is shown as text on every page", async () => {
    const { admin, atlas, birch, ci } = stage;
    const goal = await stage.add(HOSTILE, { labels: [HOSTILE] });
    const checks = [
      { kind: "review", criteria: HOSTILE },
      { kind: "command", run: "echo \u202esafe" },
    ];
    const task = await stage.add(HOSTILE, { outcome: `${HOSTILE}!`, constraints: [HOSTILE], checks, parent: goal });
    await admin.amend({ id: task, reason: HOSTILE, priority: 0 });
    const id = await hold(atlas, task);
    await atlas.step({ id, set: { [HOSTILE]: HOSTILE }, note: HOSTILE });
    await atlas.step({ id, set: { file: "\u202egpj.sh" } });
    await atlas.requestEffect({ id, target: `site:${HOSTILE}` });
    await atlas.escalate({ id, question: { text: HOSTILE, options: [HOSTILE], recommendation: HOSTILE } });
    await hold(birch, await stage.add(`${HOSTILE} too`));
    await ci.reportFact({ key: `ci/${HOSTILE}`, value: HOSTILE });
    const { message } = await atlas.sendMessage({ to: "script-birch", kind: "fyi", body: HOSTILE });

    const page = await openConsole(stage.board);
    await loaded(page);
    for (const path of pagesOf({ task, goal, chain: message.chainId }).filter(
      (path) => !/plots|policy|spend|schedules|sessions/.test(path),
    )) {
      await visit(page, path);
      await page.getByText(HOSTILE).first().waitFor();
      expect(await page.locator("main :is(img, script, [onerror], [href^=javascript])").count(), path).toBe(0);
    }
    await visit(page, `/tasks/${task}`);
    await page.getByText("echo \\u{202e}safe").waitFor();
    await page.locator("pre", { hasText: "\\u{202e}gpj.sh" }).waitFor();
    await visit(page, `/tasks/${task}?view=timeline`);
    await expect
      .poll(() => page.locator(".change", { hasText: "gpj" }).allTextContents(), PATIENCE)
      .toEqual(['file"\\u{202e}gpj.sh"']);
    await expect.poll(() => page.title(), PATIENCE).toBe(`Task #${task} · Muster`);
  });

  test("an imported task shows its original: JSON by field, other text in parts, or that it has none", async () => {
    const [json, long, none] = ["json", "long", "none"].map((id) => ({ system: "tracker", id }));
    const text = JSON.stringify({ body: `Two\nlines ${HOSTILE}`, locked: false, by: "\u202e" });
    const { ids } = await stage.admin.importTasks({
      records: [json, long, none].map((source) => ({ source, title: source.id, status: "done" })),
      originals: [
        { source: json, part: 0, text },
        { source: long, part: 0, text: "{ First\r\n" },
        { source: long, part: 1, text: "second" },
      ],
    });
    const page = await openConsole(stage.board, { viewport: { width: 375, height: 720 } });
    await visit(page, `/tasks/${ids[0]}?view=original`);
    await expect
      .poll(() => page.locator(".original dd").allTextContents(), PATIENCE)
      .toEqual([`Two\nlines ${HOSTILE}`, "false", "\u202e"]);
    await page.getByText("As it was written").click();
    await expect.poll(() => page.locator("pre").textContent(), PATIENCE).toBe(text.replace("\u202e", "\\u{202e}"));
    await expectAccessible(page, "an original");

    await visit(page, `/tasks/${ids[1]}?view=original`);
    await page.getByRole("button", { name: "Show more" }).click();
    await expect.poll(() => page.locator("pre").textContent(), PATIENCE).toBe("{ First\nsecond");

    await visit(page, `/tasks/${ids[2]}?view=original`);
    await page.getByText("There is no original").waitFor();
    await visit(page, `/tasks/${ids[2]}?view=unknown`);
    await page.getByText("Imported as done").waitFor();
  });

  test("the demo opens a board that goes on working, says that it is scripted, and leaves nothing behind", async () => {
    const { home, env, remove } = newShell({ BROWSER: "true" });
    const args = [join(packageRoot(), "client/demo/main.ts"), "--open", "--pace", "500"];
    const demo = startProcess(process.execPath, args, { env: { ...env, TMPDIR: home } });
    onTestFinished(() => {
      demo.child.kill();
      return demo.done.finally(remove);
    });
    const page = await newPage();
    await page.goto((await demo.until(/(http\S+#code=\S+)\n/))[1]);
    await page.getByRole("region", { name: "Questions" }).waitFor();
    await page.keyboard.type("gr");
    await page.locator(".diff-file.judges", { hasText: "test/prices.test.js" }).waitFor();
    await page.getByRole("region", { name: "Running now" }).waitFor();
    // The staged scene has no chores.
    await page.goto(new URL("/tasks?status=done&label=chore", page.url()).href);
    await page.locator("tbody tr").first().waitFor();
    await page.close();
    demo.child.kill("SIGINT");
    expect((await demo.done).stdout).toContain("scripted");
    expect(readdirSync(home).filter((name) => name.startsWith("muster-"))).toEqual([]);
  });
}
