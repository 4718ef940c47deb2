import { expect, test } from "vitest";
import { begin, finish, hold } from "../../client/demo/showcase/acts.ts";
import { linesOf, openAttachment } from "../../client/demo/showcase/records.ts";
import { SAMPLES } from "../../client/demo/showcase/samples.ts";
import { createClient } from "../../client/sdk/index.ts";
import {
  expectAccessible,
  openConsole,
  PATIENCE,
  pressKeyOf,
  toldThat,
  typeAndSend,
  visit,
  walkTo,
} from "./browser.ts";
import { sharedBoard } from "./stage.ts";

const HOSTILE = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`;
const HELD = { hold: { reason: "changed_checks", detail: "The work changes what judges it." } };

export function reviewTests() {
  const stage = sharedBoard(async (cast) => {
    const { token } = await cast.admin.createAgent({ name: "robin", role: "operator" });
    cast.robin = createClient({ url: cast.board.url, token });
  });
  const worked = async (title, sample, judgement, fields) => {
    const id = await stage.add(title, { checks: [{ kind: "command", run: "npm test" }], ...fields });
    await finish(stage.atlas, stage.reviewer, id, sample, judgement);
    return id;
  };
  const review = async (title) => {
    const page = await openConsole(stage.board);
    await page.keyboard.type("gr");
    await walkTo(page, title);
    return page;
  };
  const said = async (id) =>
    (await stage.admin.listComments({ id })).comments.filter(({ kind }) => kind === "guidance");

  test("held work shows its changed test first, with its checks, cost and transcript, and one key accepts it", async () => {
    const id = await worked("Round each unit", SAMPLES.rounding, HELD);
    const page = await review("Round each unit");
    await expect
      .poll(() => page.locator(".diff-file .path").allTextContents(), PATIENCE)
      .toEqual(["test/prices.test.js", "src/prices.js"]);
    expect(await page.locator(".diff-file.judges .path").allTextContents()).toEqual(["test/prices.test.js"]);
    const work = page.getByRole("region", { name: "The work" });
    await work.getByText(`$${(await stage.task(id)).spent.usd.toFixed(2)}`).waitFor();
    await work.locator("summary", { hasText: "Output, from script-reviewer" }).press("Enter");
    await work.locator("pre", { hasText: "# pass 214" }).waitFor();
    await page.getByRole("log").getByText("failed").click();
    await page.getByRole("log").getByText("# fail 1").waitFor();

    await page.keyboard.press("a");
    await toldThat(page, `Accepted #${id}`);
    expect(await stage.task(id)).toMatchObject({ status: "verifying", verification: { accepted: { by: "admin" } } });
  });

  test("comments on lines, made by keyboard, outlast a reload and reach the agent with their file and line", async () => {
    const id = await worked("Round the other way", SAMPLES.rounding, HELD);
    const page = await review("Round the other way");
    await page.locator(".line-mark").first().waitFor();
    const comment = async (linesDown, text) => {
      for (let line = 0; line < linesDown; line++) await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Enter");
      await page.keyboard.type(text);
      await expectAccessible(page, "a comment on a line");
      await page.keyboard.press("Control+Enter");
      await page.locator(".line-comment.kept", { hasText: text }).waitFor();
    };
    await page.keyboard.press("l");
    await comment(3, "Keep this");
    await comment(1, "Not this");
    await page.reload();
    await page.getByText("2 comments to send").waitFor();
    await page.keyboard.press("b");
    await typeAndSend(page, "Fix the code.", "Control+Enter");
    await toldThat(page, `Sent #${id} back`);

    const { allocation, brief } = await stage.birch.claim({ taskId: id });
    await stage.birch.release({ id: allocation.id });
    expect(brief.decisions).toMatchObject([
      { body: "Fix the code." },
      { file: "test/prices.test.js", line: 6, body: expect.stringMatching(/removed.*Keep this/) },
      { file: "test/prices.test.js", line: 6, body: "Not this" },
    ]);
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  });

  test("landed work is kept, sent back or reverted by keyboard, and a revert names what built on it", async () => {
    const kept = await worked("Good work", SAMPLES.notes);
    const poor = await worked("Poor work", SAMPLES.api);
    const bad = await worked("Bad work", SAMPLES.schema);
    await worked("Built on top", SAMPLES.flaky, {}, { dependsOn: [bad] });
    const page = await review("Good work");
    await page.keyboard.press("a");
    await page.getByRole("heading", { name: "Poor work" }).waitFor();
    await page.locator(".group li", { hasText: "Good work" }).getByLabel("Kept").waitFor();

    await page.keyboard.press("b");
    await typeAndSend(page, "Name the field.", "Control+Enter");
    await toldThat(page, "will rework it");
    await walkTo(page, "Bad work");
    await page.keyboard.press("u");
    await typeAndSend(page, "It leaks.");
    await page.getByRole("dialog").getByText("Built on top").waitFor();

    const { landed } = await stage.admin.getNight();
    const followUps = [kept, poor, bad].map((id) => landed.find((task) => task.id === id).followUp);
    expect(followUps).toMatchObject([undefined, { kind: "rework" }, { kind: "revert" }]);
    expect(await said(followUps[1].id)).toMatchObject([{ body: "Name the field." }]);
  });

  test("of a diff of 5,000 lines, only the lines near the window are drawn, and the last takes a comment", async () => {
    const text = Array.from({ length: 5_000 }, (_, line) => `export const row${line + 1} = true;\n`).join("");
    await worked("A long change", { summary: "Long.", files: { "src/rows.js": [null, text] } });
    const page = await review("A long change");
    await page.getByText("row1 =").waitFor();
    await page.locator(".triage-detail").evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await page.getByRole("button", { name: "Comment on line 5000" }).click();
    await page.getByRole("textbox", { name: "Comment on line 5000" }).waitFor();
    expect(await page.locator(".diff-line").count()).toBeLessThan(1_000);
  });

  test("a title or a summary shows the characters that would hide or reorder its words", async () => {
    await worked("Unseen words\u{e0041}", { ...SAMPLES.rounding, summary: "Kept \u202eevil\u{e0042} 👩‍💻" });
    const page = await review("Unseen words");
    expect(await page.locator(".task-title").textContent()).toBe("Unseen words\\u{e0041}");
    await page.locator(".markdown", { hasText: "Kept \\u{202e}evil\\u{e0042} 👩‍💻" }).first().waitFor();
  });

  test("a diff says so when the work was submitted again after it", async () => {
    const id = await worked("Submitted twice", SAMPLES.rounding, HELD);
    const page = await openConsole(stage.board);
    await visit(page, `/tasks/${id}?view=changes`);
    await page.locator(".diff-file").first().waitFor();
    const warning = page.getByText("This diff is of an earlier submission.");
    expect(await warning.count()).toBe(0);
    await stage.admin.sendBack({ id, remark: "Leave the test alone." });
    await stage.atlas.submit({ id: await begin(stage.atlas, id), summary: "Done another way." });
    await warning.waitFor();
    await stage.admin.cancel({ id });
  });

  test("hostile text in a diff, a transcript or Markdown stays text, and hides nothing", async () => {
    const summary = [
      `# Done\n\n**Bold** ${HOSTILE}`,
      "[run](javascript:alert(1)) [docs](https://example.com/a) ![pixel](https://example.com/p.png)",
      "[note]: https://example.com/unseen",
    ].join("\n\n");
    const files = { "a.js": [null, `${HOSTILE}\nok \u202eevil\rdiff --git a/fake b/fake\n`] };
    await worked("Hostile work", { summary, files }, {}, { outcome: "| a |\n|---|\n| b | spare cell |" });
    const page = await review("Hostile work");
    await page.locator(".diff-code", { hasText: HOSTILE }).waitFor();
    await page.locator(".diff-code", { hasText: "ok \\u{202e}evil\\u{d}diff --git a/fake b/fake" }).waitFor();
    expect(await page.locator(".diff-file .path").allTextContents()).toEqual(["a.js"]);
    await page.getByRole("log").getByText(HOSTILE).waitFor();
    const shown = page.locator(".markdown", { hasText: "Bold" }).first();
    expect(await shown.locator("strong").allTextContents()).toEqual(["Bold"]);
    expect(await shown.locator("a").allTextContents()).toEqual(["https://example.com/a", "https://example.com/p.png"]);
    expect(await shown.textContent()).toContain("example.com/unseen");
    await page.getByText("Contract", { exact: true }).click();
    await page.locator(".markdown", { hasText: "spare cell" }).waitFor();
    expect(await page.locator("main :is(img, script, [onerror], [href^=javascript])").count()).toBe(0);
    await expectAccessible(page, "hostile work");
  });

  test("a task's history tells each attempt, the check that failed, and the comments between", async () => {
    const id = await worked(
      "Twice tried",
      SAMPLES.apiGuessed,
      { failure: "It gives a 500." },
      { checks: [{ kind: "review" }] },
    );
    const page = await openConsole(stage.board);
    await visit(page, `/tasks/${id}?view=timeline`);
    await page.keyboard.type("wGive a *400*");
    await page.keyboard.press("Control+Enter");
    await page.locator(".comment.decision em", { hasText: "400" }).waitFor();
    await finish(stage.birch, stage.reviewer, id, SAMPLES.api);
    await page.getByText("Task done").waitFor();

    const story =
      /Attempt 1script-atlas\d+s\$0\.\d\d.*Summary.*of attempt 1.*fail.*It gives a 500.*Guidance by admin.*Attempt 2script-birch.*pass/s;
    await expect.poll(() => page.locator("article").textContent(), PATIENCE).toMatch(story);
    const first = page.getByRole("region", { name: "Verification of attempt 1" });
    await first.getByText("What changed").click();
    await expect.poll(() => first.locator(".path").allTextContents(), PATIENCE).toEqual(["src/api/intents.js"]);
  });

  test("a live run shows calls as they come and spend against budget, and a comment steers it", async () => {
    const taskId = await stage.add("Running work", { budget: { usd: 2 } });
    const id = await hold(stage.cedar, taskId);
    const page = await review("Running work");
    await page.getByText("No call has been reported yet").waitFor();
    const record = openAttachment({ agent: stage.cedar, taskId, allocationId: id }, "transcript");
    await record(linesOf([{ type: "call", id: "1", tool: "Bash", text: `echo ${HOSTILE}` }]));
    const call = page.locator(".call", { hasText: HOSTILE });
    await call.getByText("running").waitFor();
    await record(linesOf([{ type: "result", id: "1", text: "No.", error: true }]));
    await call.getByText("failed").waitFor();
    await stage.cedar.step({ id, set: { n: 1 }, spent: { usd: 1.7 } });
    await page.locator(".bar.warn", { hasText: "$1.70 / $2.00" }).waitFor();
    await expectAccessible(page, "a live run");

    await page.keyboard.type("wUse the staging bucket");
    await page.keyboard.press("Control+Enter");
    await toldThat(page, "Commented");
    await expect(stage.cedar.step({ id, set: { n: 2 } })).rejects.toMatchObject({ code: "reread_required" });
    expect((await stage.cedar.reread({ id })).brief.text).toContain("Use the staging bucket");

    await page.keyboard.type("wHalf a sen");
    await stage.cedar.submit({ id });
    await page.locator(".status.verifying").waitFor();
    expect(await page.getByLabel("Add a comment").inputValue()).toBe("Half a sen");
    await stage.admin.cancel({ id: taskId });
  });

  test("when another operator's decision takes a box away, the rest of the sentence presses no key", async () => {
    const id = await worked("Decided by robin", SAMPLES.rounding, HELD);
    const next = await worked("Held next", SAMPLES.rounding, HELD);
    const page = await review("Decided by robin");
    await page.locator(".line-mark").first().click();
    // Events carry a clock that only this test moves, so a busy machine makes no pause.
    await page.evaluate(() => Object.defineProperty(Event.prototype, "timeStamp", { get: () => window.now ?? 0 }));
    await page.keyboard.type("This is ");
    await stage.robin.sendBack({ id, remark: "No." });
    await page.getByRole("heading", { name: "Held next" }).waitFor();
    await page.keyboard.type("bad");
    expect(await page.getByRole("dialog").count()).toBe(0);
    expect((await stage.task(next)).status).toBe("escalated");

    await page.evaluate(() => Object.assign(window, { now: 5_000 }));
    await page.keyboard.press("a");
    await toldThat(page, `Accepted #${next}`);
  });

  test("an answer never lands on a newer question: it says who decided what, and keeps what was typed", async () => {
    const id = await stage.add("Tidy the tables");
    const ask = async (question) => stage.birch.escalate({ id: await hold(stage.birch, id), question });
    await ask("Delete the temp tables?");
    const page = await openConsole(stage.board);
    await visit(page, `/tasks/${id}`);
    await pressKeyOf(page, "Answer");
    await page.keyboard.type("Yes, all of them");
    await stage.robin.resolve({ id, action: "retry", guidance: "Only the old ones" });
    await ask("Delete the production tables?");
    await toldThat(page, `robin decided #${id}: Only the old ones`);
    await page.keyboard.press("Control+Enter");
    await page
      .getByRole("alert")
      .getByText(/robin resolved it.*Only the old ones.*not applied/)
      .waitFor();
    expect(await stage.task(id)).toMatchObject({ status: "escalated", guidance: "Only the old ones" });

    await page.keyboard.press("Escape");
    await page.keyboard.press("r");
    await page.getByRole("dialog").getByText("production tables").waitFor();
    expect(await page.getByLabel("Guidance").inputValue()).toBe("Yes, all of them");
  });

  test("an approval or a settle that someone else made first is not reported as one's own", async () => {
    const { task } = await stage.birch.propose({ title: "Approved twice" });
    const refund = await stage.add("Settled twice");
    const id = await begin(stage.delta, refund, 1);
    const { effect } = await stage.delta.requestEffect({ id, target: "payments:refunds", onceKey: "twice" });
    await stage.delta.release({ id });
    const page = await openConsole(stage.board);
    const first = (path, decide) => page.route(path, (route) => decide().then(() => route.continue()), { times: 1 });

    await first("**/approve", () => stage.robin.approve({ id: task.id }));
    await visit(page, `/tasks/${task.id}`);
    await pressKeyOf(page, "Approve");
    await toldThat(page, /robin.*not applied/);

    await first("**/settle", () => stage.robin.settleEffect({ id: effect.id, happened: true }));
    await visit(page, "/");
    await walkTo(page, "Settled twice");
    await pressKeyOf(page, "It did not");
    await typeAndSend(page, "");
    await page.getByRole("alert").getByText("robin has settled").waitFor();
    expect(await page.locator(".toast.good").count()).toBe(0);
  });

  test("the graph draws a blocker that a task inherits from its parent", async () => {
    const blocker = await stage.add("The blocker");
    const id = await stage.add("The child", { parent: await stage.add("The parent", { dependsOn: [blocker] }) });
    const page = await openConsole(stage.board);
    await visit(page, `/tasks/${id}?view=graph`);
    await page.locator(".graph").getByText("The blocker").waitFor();
    expect(await page.locator(".edge.inherited").count()).toBe(1);
  });
}
