import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { signInLink } from "../../client/local/open-console.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
// It only ends a wait that would never end, so it is generous to a busy machine.
export const PATIENCE = { timeout: 60_000 };

export const browserPath = NAMES.flatMap((name) =>
  (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
).find((path) => existsSync(path));

let browser;

export async function closeBrowser() {
  await (await browser)?.close();
}

/** A page in a profile of its own. The test fails if a script throws, or if the page breaks its security policy. */
export async function newPage(options = {}) {
  browser ??= chromium.launch({ executablePath: browserPath, args: ["--disable-gpu"] });
  const context = await (await browser).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE.timeout);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** The console, signed in by a one-time link and following the log. */
export async function openConsole(board, { token = board.adminToken, ...options } = {}) {
  const page = await newPage(options);
  await page.goto((await signInLink({ url: board.url, token })).url);
  await page.locator(".liveness.live").waitFor();
  return page;
}

export async function loaded(page) {
  await page.locator("h1").waitFor();
  await page.waitForFunction(() => !document.querySelector(".skeleton"));
}

/** Moves as a link would, which is much quicker than loading the console again. */
export async function visit(page, path) {
  await page.evaluate(async (to) => {
    history.pushState(null, "", to);
    dispatchEvent(new PopStateEvent("popstate"));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }, path);
  await loaded(page);
}

/** Waits for a button, then presses the key that it shows. */
export async function pressKeyOf(page, name) {
  const button = page.getByRole("button", { name, exact: true }).and(page.locator("[aria-keyshortcuts]"));
  await page.keyboard.press(await button.getAttribute("aria-keyshortcuts"));
}

export function toldThat(page, text) {
  return page.locator(".toast").getByText(text).waitFor();
}

/** Fails on anything that axe calls serious or critical, and on a page wider than its window. */
export async function expectAccessible(page, where) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  const faults = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const wide = [...document.querySelectorAll("html, main, dialog")].filter(
      (box) => box.scrollWidth > box.clientWidth,
    );
    return [
      ...serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`)),
      ...wide.map(({ tagName }) => `${tagName} scrolls sideways`),
    ];
  });
  expect.soft(faults, where).toEqual([]);
}

/** Walks a list with `j` and `k` until the item with this title is the current one. */
export async function walkTo(page, title) {
  const items = page.locator(".group li");
  await items.filter({ hasText: title }).waitFor();
  const places = await items.evaluateAll(
    (all, text) => [all.findIndex((li) => li.ariaCurrent), all.findIndex((li) => li.textContent.includes(text))],
    title,
  );
  const steps = places[1] - places[0];
  for (let step = 0; step < Math.abs(steps); step++) await page.keyboard.press(steps > 0 ? "j" : "k");
  await page.getByRole("heading", { name: title }).waitFor();
}

export async function typeAndSend(page, text, send = "Enter") {
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type(text);
  await page.keyboard.press(send);
}

export async function tabTo(page, label) {
  const field = page.getByLabel(label, { exact: true });
  for (let tabs = 0; !(await field.evaluate((box) => box === document.activeElement)); tabs++) {
    expect(tabs, `tabs to ${label}`).toBeLessThan(40);
    await page.keyboard.press("Tab");
  }
}
