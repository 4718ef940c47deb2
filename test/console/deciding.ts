import { expect, test } from "vitest";
import { begin, hold } from "../../client/demo/showcase/acts.ts";
import { stageScene } from "../../client/demo/showcase/scene.ts";
import { openConsole, PATIENCE, pressKeyOf, tabTo, toldThat, typeAndSend, visit, walkTo } from "./browser.ts";
import { sharedBoard } from "./stage.ts";

export function decidingTests() {
  const stage = sharedBoard(async (cast) => Object.assign(cast, { ids: await stageScene(cast) }));
  const titled = async (q) => (await stage.admin.listTasks({ q })).tasks[0];

  test("an operator approves, rejects, merges and answers by keyboard", async () => {
    const page = await openConsole(stage.board);
    await walkTo(page, "Cache exchange rates");
    await page.keyboard.press("a");
    await toldThat(page, "Approved");
    expect(await titled("exchange rates")).toMatchObject({ status: "queued", approvedBy: "admin" });

    await walkTo(page, "Delete the unused coupon tables");
    await page.keyboard.press("r");
    await typeAndSend(page, "Finance reads them");
    await toldThat(page, "Rejected");
    expect((await titled("coupon")).status).toBe("rejected");

    await walkTo(page, "Retry payment webhooks that failed");
    await page.locator(".side-by-side mark", { hasText: "parked" }).waitFor();
    await page.keyboard.press("m");
    await typeAndSend(page, "");
    await toldThat(page, "Merged");
    expect(await titled("dropped")).toMatchObject({ status: "duplicate", duplicateOf: stage.ids.hooks });

    await walkTo(page, "Charge VAT");
    await page.keyboard.press("2");
    await toldThat(page, "Answered");
    expect(await stage.task(stage.ids.tax)).toMatchObject({ status: "queued", guidance: "The card's country" });
  });

  test("escalations with one cause are resolved together, and settling an effect lets its task go on", async () => {
    const page = await openConsole(stage.board);
    await walkTo(page, "Upgrade the image library");
    await page.keyboard.press("Shift+X");
    await page.getByRole("heading", { name: "2 tasks selected" }).waitFor();
    await page.keyboard.press("r");
    await typeAndSend(page, "The mirror is back", "Control+Enter");
    await toldThat(page, "Retried 2 tasks");
    for (const id of [stage.ids.images, stage.ids.mailer])
      expect(await stage.task(id)).toMatchObject({ status: "queued", guidance: "The mirror is back" });

    await walkTo(page, "Speed up the nightly export");
    await page.keyboard.press("r");
    await tabTo(page, "USD");
    await typeAndSend(page, "2");
    await toldThat(page, `Retried #${stage.ids.export}`);
    expect(await stage.task(stage.ids.export)).toMatchObject({ status: "queued", contract: { budget: { usd: 2 } } });

    await walkTo(page, "Refund the double charge");
    await pressKeyOf(page, "It did not");
    await typeAndSend(page, "Not in the provider's log");
    await toldThat(page, "Settled");
    expect((await stage.admin.listEffects({ onceKey: "refund-1182" })).effects).toMatchObject([{ happened: false }]);
    await page.locator(".group").getByText("Refund the double charge").waitFor({ state: "hidden" });
    expect((await stage.task(stage.ids.refund)).status).toBe("queued");
  });

  test("an operator revokes by keyboard, and the holder is fenced", async () => {
    const id = await begin(stage.atlas, stage.ids.form, 1);
    const page = await openConsole(stage.board);
    await page.keyboard.type("gl");
    await pressKeyOf(page, "Revoke");
    await typeAndSend(page, "Wrong branch");
    await page.getByText("Nobody holds a task").waitFor();
    await expect(stage.atlas.step({ id })).rejects.toMatchObject({ problem: { reason: "revoked" } });
  });

  test("amending by keyboard changes only what was typed, and keeps what another changed meanwhile", async () => {
    const checks = [
      { id: "ci", kind: "fact", key: "ci/{task}", op: "in", value: ["1", 1], failOn: [null] },
      { kind: "state", key: "n", value: "12" },
      { kind: "command", run: "a\n  b", timeoutSeconds: 5 },
    ];
    const fields = { outcome: "One\r\ntwo ", constraints: ["First,\nsecond"], notBefore: "2200-01-01T00:00:07Z" };
    const id = await stage.add("Odd\nterms", { ...fields, checks, labels: ["a, b"] });
    const before = await stage.task(id);
    const page = await openConsole(stage.board);
    await visit(page, `/tasks/${id}?view=versions`);
    await pressKeyOf(page, "Amend");
    await page.keyboard.type("Learned last night");
    await stage.admin.amend({ id, reason: "Sooner", priority: 0 });
    await tabTo(page, "Constraints 2");
    await typeAndSend(page, "Keep the API", "Control+Enter");
    await page.locator(".terms ins", { hasText: "constraint: Keep the API" }).waitFor();
    const contract = { ...before.contract, version: 3, constraints: ["First,\nsecond", "Keep the API"] };
    expect(await stage.task(id)).toEqual({ ...before, priority: 0, contract, etag: expect.any(String) });
  });

  test("a refused proposal says why and keeps what was typed, and an operator can verify the task", async () => {
    const page = await openConsole(stage.board);
    await page.keyboard.press("n");
    await page.keyboard.type("Rename the ledger");
    await page.getByLabel("Depends on").fill("9999");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("9999").waitFor();
    await page.getByLabel("Depends on").fill("");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Rename the ledger" }).waitFor();

    const { id } = await titled("ledger");
    await stage.birch.submit({ id: await hold(stage.birch, id) });
    await pressKeyOf(page, "Verify");
    await page.getByLabel("Result").selectOption("pass");
    await page.getByLabel("Evidence").fill("Read it.");
    await page.keyboard.press("Control+Enter");
    await toldThat(page, "is done");
    expect((await stage.task(id)).result.how).toBe("checks");
  });

  test("an operator pauses the board, edits the policy, and adds, rotates and revokes an agent", async () => {
    const page = await openConsole(stage.board);
    const { policy } = await stage.admin.getPolicy();
    await page.getByRole("switch").click();
    await page.getByText("The board is paused").waitFor();
    await visit(page, "/policy");
    await page.getByRole("region", { name: "Budgets" }).getByRole("button").click();
    await page.getByLabel("USD").first().fill("1.5");
    await page.keyboard.press("Enter");
    await toldThat(page, "Saved");
    const defaultBudget = { ...policy.defaultBudget, usd: 1.5 };
    expect((await stage.admin.getPolicy()).policy).toEqual({ ...policy, paused: true, defaultBudget });
    await stage.admin.updatePolicy({ paused: false });

    const statusOfShownToken = async () => {
      const token = await page.getByRole("textbox", { name: "Token" }).inputValue();
      await page.keyboard.press("Escape");
      return async () =>
        (await fetch(`${stage.board.url}/v1/me`, { headers: { authorization: `Bearer ${token}` } })).status;
    };
    const confirm = async (name) => {
      await page.getByRole("row", { name: "newcomer" }).getByRole("button", { name }).click();
      await typeAndSend(page, "");
    };
    await visit(page, "/agents");
    await pressKeyOf(page, "Add an agent");
    await typeAndSend(page, "newcomer");
    const first = await statusOfShownToken();
    expect(await first()).toBe(200);
    await confirm("Rotate");
    const second = await statusOfShownToken();
    expect([await first(), await second()]).toEqual([401, 200]);
    await confirm("Revoke");
    await toldThat(page, "Revoked newcomer");
    expect(await second()).toBe(401);
  });

  test("a held chain reads as a thread, and one key releases it", async () => {
    await stage.admin.updatePolicy({ idleHops: 1 });
    let [from, to, replyTo] = ["cedar", "delta", undefined];
    for (let held = false, hop = 1; !held; hop++) {
      expect(hop).toBeLessThan(6);
      const { message } = await stage[from].sendMessage({
        to: `script-${to}`,
        kind: "fyi",
        body: `Thanks ${hop}`,
        replyTo,
      });
      await stage[to].inbox();
      [from, to, replyTo, held] = [to, from, message.id, message.held];
    }
    const page = await openConsole(stage.board);
    await walkTo(page, (await stage.admin.attention()).items.find(({ reason }) => reason === "held_chain").title);
    await page.locator(".thread").getByText("Thanks 1").waitFor();
    const [held] = (await stage.admin.listMessages({ held: true })).messages;
    await page
      .locator(".section", { hasText: /^Held mail/ })
      .getByText(held.body)
      .waitFor();
    await page.keyboard.press("r");
    await toldThat(page, "Released 1 message");
    expect((await stage.admin.listMessages({ held: true })).messages).toEqual([]);
  });

  test("another client's change appears without a reload, also after a dropped connection", async () => {
    const page = await openConsole(stage.board);
    await page.evaluate(() => Object.assign(window, { neverReloaded: true }));
    const current = await page.locator(".group [aria-current] bdi").textContent();
    await stage.birch.escalate({ id: await hold(stage.birch, await stage.add("Seen live")), question: "Which?" });
    await page.locator(".group").getByText("Seen live").waitFor();
    await expect.poll(() => page.locator(".group [aria-current] bdi").textContent(), PATIENCE).toBe(current);

    await page.route("**/v1/**", (route) => route.abort());
    await stage.add("Ends the poll that is open");
    await page.getByText("this page is behind").waitFor();
    const { head } = await stage.admin.listEvents();
    await stage.birch.propose({ title: "Missed while away" });
    const resumed = page.waitForResponse(/\/v1\/events/);
    await page.unroute("**/v1/**");
    const after = Number(new URL((await resumed).url()).searchParams.get("after"));
    expect([after > 0, after <= head]).toEqual([true, true]);
    await page.locator(".group").getByText("Missed while away").waitFor();
    await page.getByText("this page is behind").waitFor({ state: "hidden" });
    expect(await page.evaluate(() => window.neverReloaded)).toBe(true);
  });

  test("the digest counts from the saved cursor, and filters live in the address", async () => {
    const page = await openConsole(stage.board);
    const stat = (name) => page.locator(".stats div", { hasText: name }).locator("dd").textContent();
    expect(await stat("Spent")).toBe(`$${(await stage.admin.getActivity()).total.usd.toFixed(2)}`);
    await pressKeyOf(page, "Mark as seen");
    await page.getByText("Nothing has happened since").waitFor();
    await stage.add("Index the warehouse");
    await expect.poll(() => stat("Proposed"), PATIENCE).toBe("1");

    await visit(page, "/tasks?status=queued");
    await page.keyboard.type("/warehouse");
    await page.waitForURL("**/tasks?status=queued&q=warehouse");
    await page.reload();
    await expect.poll(() => page.locator("tbody bdi").allTextContents(), PATIENCE).toEqual([" Index the warehouse"]);
    await expect.poll(() => page.getByLabel("Search tasks").inputValue(), PATIENCE).toBe("warehouse");
  });

  test("an operator reports a fact, sends mail, and gives the go-ahead after a restore", async () => {
    const page = await openConsole(stage.board);
    await page.keyboard.type("gf");
    await pressKeyOf(page, "Report a fact");
    await page.getByLabel("Value").fill('{"paid": true}');
    await page.getByLabel("Key", { exact: true }).fill("orders/1");
    await page.keyboard.press("Enter");
    await toldThat(page, "Reported");
    expect((await stage.admin.listFacts({ prefix: "orders/" })).facts).toMatchObject([{ value: { paid: true } }]);

    await page.keyboard.type("gm");
    await pressKeyOf(page, "Send a message");
    await page.keyboard.type("Use staging");
    await tabTo(page, "To");
    await typeAndSend(page, "script-atlas");
    await toldThat(page, "Sent to script-atlas");
    expect((await stage.atlas.inbox()).messages.at(-1)).toMatchObject({ body: "Use staging", origin: "operator" });

    await page.keyboard.type("ga");
    await stage.admin.recover();
    // A restore ends every session.
    await page.getByLabel("Token").fill(stage.board.adminToken);
    await page.keyboard.press("Enter");
    await walkTo(page, "wait for a go-ahead");
    await page.keyboard.press("a");
    await typeAndSend(page, "");
    await toldThat(page, "allowed again");
    expect((await stage.admin.attention()).items.map(({ kind }) => kind)).not.toContain("restore");
  });
}
