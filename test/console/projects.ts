import { expect, test } from "vitest";
import { finish } from "../../client/demo/showcase/acts.ts";
import { stageFleet } from "../../client/demo/showcase/fleet-scene.ts";
import { SAMPLES } from "../../client/demo/showcase/samples.ts";
import { policy } from "../../worker/protocol/policy.ts";
import { openConsole, PATIENCE, pressKeyOf, toldThat, typeAndSend, visit, walkTo } from "./browser.ts";
import { sharedBoard } from "./stage.ts";

export function projectTests() {
  const stage = sharedBoard(async (cast) => {
    cast.ids = await stageFleet(cast);
    await finish(cast.atlas, cast.reviewer, await cast.add("Work in no project"), SAMPLES.notes);
    await cast.birch.propose({ title: "A proposal in no project" });
  });
  const support = async () => (await stage.admin.getProject({ name: "support" })).project;
  const edit = (page, name) => page.getByRole("region", { name }).getByRole("button", { name: "Edit" }).press("Enter");

  test("the switcher filters attention, lists, the review, plots and spend, and outlasts a reload", async () => {
    const page = await openConsole(stage.board);
    await page.getByText("A proposal in no project").first().waitFor();
    await page.getByLabel("Project shown").waitFor();
    await page.keyboard.type("ps");
    await expect.poll(() => page.getByLabel("Project shown").inputValue(), PATIENCE).toBe("support");
    await page.reload();
    const expected = {
      "/": "Triage a ticket",
      "/tasks": "Triage today's",
      "/allocations?show=past": "Triage today's",
      "/review": "Nothing to review",
      "/plots": "$0.16",
      "/spend?by=task": "Triage today's",
    };
    for (const [path, text] of Object.entries(expected)) {
      await visit(page, path);
      await page.getByText(text).first().waitFor();
      expect(await page.getByText("in no project").count(), path).toBe(0);
    }
  });

  test("a token that is confined to projects is refused nothing on the pages that it is offered", async () => {
    await stage.admin.putProject({ name: "blog" });
    const { token } = await stage.admin.createAgent({
      name: "confined",
      role: "observer",
      projects: ["support", "blog"],
    });
    const page = await openConsole(stage.board, { token });
    const refused = [];
    page.on("response", (response) => response.status() >= 400 && refused.push(response.url()));
    await page.getByLabel("Project shown").selectOption("support");
    const paths = await page.locator(".sidebar nav a").evaluateAll((all) => all.map((it) => it.pathname));
    for (const path of [...paths, `/tasks/${stage.ids.triage}?view=timeline`]) await visit(page, path);
    expect(refused).toEqual([]);
  });

  test("a fan-out is one item, which one key approves, and a task shows its input, skills, due date and output", async () => {
    const page = await openConsole(stage.board);
    await walkTo(page, "Triage a ticket");
    expect(await page.locator(".group li", { hasText: "Triage a ticket" }).count()).toBe(1);
    await pressKeyOf(page, "Approve 3 tasks");
    await toldThat(page, "Approved 3 tasks");
    const { tasks } = await stage.admin.listTasks({ parent: stage.ids.triage, status: "queued" });
    expect(tasks).toHaveLength(3);

    await visit(page, `/tasks/${stage.ids.triage}`);
    await page.locator("pre", { hasText: '"inbox": "shop"' }).waitFor();
    expect(await page.locator(".properties").textContent()).toMatch(/Projectsupport.*SkillsdeDue/);

    const { allocation } = await stage.delta.claim({ taskId: tasks[0].id, project: "support" });
    await stage.delta.submit({ id: allocation.id, output: { queue: "billing" } });
    await visit(page, `/tasks/${tasks[0].id}`);
    await page.locator("pre", { hasText: '"queue": "billing"' }).waitFor();
    await pressKeyOf(page, "Verify");
    await page.getByLabel("Result").selectOption("pass");
    await page.getByLabel("Evidence").fill("Read it.");
    await page.keyboard.press("Control+Enter");
    await toldThat(page, "is done");
  });

  test("a lesson becomes a house rule, and a form that was open meanwhile does not undo it", async () => {
    const page = await openConsole(stage.board);
    await visit(page, "/policy?show=rules");
    await page.getByRole("button", { name: "Make it a rule" }).press("Enter");
    await toldThat(page, "Approved");
    await edit(page, "support");
    await page.getByRole("dialog").getByText(policy.shape.constraints.description).waitFor();
    await page.getByLabel("House rules 3").fill("Be brief.");
    await page.keyboard.press("Control+Enter");
    await toldThat(page, "Saved");
    const rules = ["Answer in the ticket's language.", "Order numbers have six digits.", "Be brief."];
    expect((await support()).constraints).toEqual(rules);

    await edit(page, "support");
    await page.getByLabel("House rules 1").fill("");
    await stage.admin.putProject({ name: "support", constraints: [...rules, "A newer rule."] });
    await page.keyboard.press("Control+Enter");
    await page.getByRole("alert").getByText("changed this meanwhile").waitFor();
    expect((await support()).constraints).toHaveLength(4);
  });

  test("a spent daily budget leads from the attention list to where it is raised, and the spend agrees with the board", async () => {
    await stage.planner.reportSpend({ project: "support", spent: { usd: 1 } });
    const page = await openConsole(stage.board);
    await walkTo(page, "has spent its daily budget");
    await page.getByRole("link", { name: "raise the budget" }).press("Enter");
    await page.getByRole("region", { name: "support" }).locator(".bar.bad", { hasText: "$1.16 / $0.50" }).waitFor();
    await edit(page, "support");
    await page.getByLabel("USD a day").fill("5");
    await page.keyboard.press("Enter");
    await toldThat(page, "Saved");
    expect((await support()).dailyBudget).toEqual({ usd: 5 });

    for (const by of ["day", "project", "agent", "task"]) {
      await visit(page, `/spend?by=${by}`);
      const { rows } = await stage.admin.getSpend({ by });
      const shown = await page.locator("td[data-column=Spent]").allTextContents();
      expect(shown.sort(), by).toEqual(rows.map(({ usd }) => `$${usd.toFixed(2)}`).sort());
    }
  });

  test("an operator adds a project and changes only the setting that they typed, and reads the storage", async () => {
    const page = await openConsole(stage.board);
    await visit(page, "/policy?show=projects");
    await pressKeyOf(page, "Add a project");
    await typeAndSend(page, "docs");
    await toldThat(page, "is ready");
    const { project } = await stage.admin.getProject({ name: "docs" });
    await edit(page, "docs");
    await page.getByLabel("Protected paths 1").fill("golden/**");
    await page.keyboard.press("Control+Enter");
    await toldThat(page, "Saved");
    expect((await stage.admin.getProject({ name: "docs" })).project).toEqual({ ...project, protect: ["golden/**"] });

    await visit(page, "/policy?show=storage");
    await page
      .getByRole("region", { name: "Size" })
      .getByText(/[\d.]+ MB \/ [\d.]+ [MG]B/)
      .waitFor();
  });

  test("an operator adds a schedule, runs it and pauses it", async () => {
    const page = await openConsole(stage.board);
    await page.keyboard.type("gc");
    await pressKeyOf(page, "Add a schedule");
    await typeAndSend(page, "nightly", "Tab");
    await page.keyboard.type("0 3 * * *");
    await page.getByLabel("Title").fill("Rotate the logs");
    await page.keyboard.press("Enter");
    const card = page.getByRole("region", { name: "nightly" });
    await card.getByRole("button", { name: "Run now" }).press("Enter");
    await toldThat(page, "Filed");
    await card.getByRole("button", { name: "Pause" }).press("Enter");
    await card.getByText("paused").waitFor();
    const { schedule } = await stage.admin.getSchedule({ name: "nightly" });
    expect([schedule.cron, (await stage.task(schedule.lastTaskId)).title]).toEqual(["0 3 * * *", "Rotate the logs"]);
  });
}
