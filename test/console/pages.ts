import { expect, test } from "vitest";
import { begin } from "../../client/demo/showcase/acts.ts";
import { stageFleet } from "../../client/demo/showcase/fleet-scene.ts";
import { stageScene } from "../../client/demo/showcase/scene.ts";
import { expectAccessible, loaded, openConsole, PATIENCE, pressKeyOf, visit } from "./browser.ts";
import { pagesOf, sharedBoard } from "./stage.ts";

const LOOKS = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  "a phone's width": { viewport: { width: 375, height: 720 } },
};

async function eachAttentionItem(page, look) {
  await visit(page, "/");
  for (const item of await page.locator(".group button.item").all()) {
    await item.click();
    await loaded(page);
    await look(await item.locator("bdi").textContent());
  }
}

export function pageTests() {
  const stage = sharedBoard(async (cast) => {
    const ids = await stageScene(cast);
    await stageFleet(cast);
    await begin(cast.atlas, ids.form, 2);
    const { deepest } = await cast.admin.chainHealth();
    Object.assign(cast, { ids, pages: pagesOf({ task: ids.api, goal: ids.goal, chain: deepest.chainId }) });
  });

  test.each(Object.keys(LOOKS))("axe finds nothing serious on any page in %s", async (look) => {
    const page = await openConsole(stage.board, LOOKS[look]);
    for (const path of stage.pages) {
      await visit(page, path);
      await expectAccessible(page, path);
    }
    await visit(page, `/review?task=${stage.ids.api}`);
    await page.locator(".diff-code").first().waitFor();
    await expectAccessible(page, "landed work");
    await eachAttentionItem(
      page,
      (title) => /Refund|webhooks|image|a ticket|six digits/.test(title) && expectAccessible(page, title),
    );
    await visit(page, `/tasks/${stage.ids.form}`);
    await pressKeyOf(page, "Amend");
    await page.getByRole("dialog").waitFor();
    await expectAccessible(page, "the amend form");
  });

  test("at a phone's width, a page opens at its top", async () => {
    const page = await openConsole(stage.board, LOOKS["a phone's width"]);
    // A page that was seen before has its whole height at once.
    await visit(page, "/tasks");
    await visit(page, "/");
    await page.evaluate(() => scrollTo(0, 200));
    expect(await page.evaluate(() => scrollY)).toBe(200);
    await visit(page, "/tasks");
    await expect.poll(() => page.evaluate(() => scrollY), PATIENCE).toBe(0);
  });

  test("a coordinator is not offered what only an operator may decide, and a worker no page that it cannot read", async () => {
    const signedInAs = async (role) =>
      openConsole(stage.board, { token: (await stage.admin.createAgent({ name: `a-${role}`, role })).token });
    const page = await signedInAs("coordinator");
    const offered = async (id) => {
      await visit(page, `/tasks/${id}?view=changes`);
      return page.locator("article button").evaluateAll((all) => all.map((it) => it.firstChild.textContent));
    };
    expect(await offered(stage.ids.rounding)).toEqual(["Cancel", "Merge", "Amend", "Add child"]);
    expect(await offered(stage.ids.api)).toEqual([]);
    expect(await offered(stage.ids.images)).toContain("Retry");

    const worker = await signedInAs("worker");
    const refused = [];
    worker.on("response", (response) => response.status() === 403 && refused.push(response.url()));
    const paths = await worker.locator(".sidebar nav a").evaluateAll((all) => all.map((it) => it.pathname));
    for (const path of [...paths, `/tasks/${stage.ids.api}?view=timeline`]) await visit(worker, path);
    expect([paths.includes("/review"), refused]).toEqual([false, []]);
  });

  test("an observer sees no control that they cannot use, and no key of theirs writes", async () => {
    const { token } = await stage.admin.createAgent({ name: "onlooker", role: "observer" });
    const page = await openConsole(stage.board, { token });
    const writes = [];
    page.on("request", (request) => request.method() === "GET" || writes.push(request.url()));
    const seen = new Set();
    const look = async () => {
      const controls = page.locator("button:not(.item), input:not(.filter), select:not(.filter), textarea");
      for (const name of await controls.evaluateAll((all) =>
        all.map((it) => it.ariaLabel ?? it.firstChild?.textContent),
      ))
        seen.add(name);
      await page.keyboard.type("abcdehlmnruvwx1");
      expect(await page.getByRole("dialog").count()).toBe(0);
    };
    for (const path of [...stage.pages, `/tasks/${stage.ids.form}`]) {
      await visit(page, path);
      await look();
    }
    await eachAttentionItem(page, look);
    expect([...seen].sort()).toEqual(["Keys", "Mark as seen", "Sign out", "Switch theme"]);
    expect(writes).toEqual([]);
  });
}
