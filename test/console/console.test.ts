import { afterAll, describe, test } from "vitest";
import { browserPath, closeBrowser } from "./browser.ts";
import { decidingTests } from "./deciding.ts";
import { pageTests } from "./pages.ts";
import { projectTests } from "./projects.ts";
import { reviewTests } from "./reviewing.ts";
import { scaleTests } from "./scale.ts";
import { sessionTests } from "./sessions.ts";

// One file, so that all of these share one browser.
describe.skipIf(!browserPath)("in Chromium", () => {
  afterAll(closeBrowser);
  describe("deciding", decidingTests);
  describe("reviewing", reviewTests);
  describe("projects", projectTests);
  describe("sessions", sessionTests);
  describe("pages", pageTests);
  describe("scale", scaleTests);
});

if (!browserPath) {
  const missing =
    "There is no Chromium on PATH, so nothing tested the console: its sign-in, keys, live updates or accessibility.";
  const rule = "!".repeat(missing.length);
  process.stderr.write(`\n${rule}\nSKIPPED\n${missing}\n${rule}\n\n`);
  test.runIf(process.env.CI === "true")("CI has a browser", () => {
    throw new Error(missing);
  });
}
