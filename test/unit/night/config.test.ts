import { expect, test } from "vitest";
import { nightBudget } from "../../../client/night/budget.ts";
import { projectNameOf } from "../../../client/night/config/find.ts";
import { parseConfig } from "../../../client/night/config/parse.ts";
import { configJsonSchema } from "../../../client/night/config/schema.ts";

test("every setting is read", () => {
  const settings = parseConfig(`project: shop
backlog: TODO.md
harness: [claude:opus, { codex: gpt-5 }, { acp: [opencode, acp], model: m }]
jobs: 3
setup: npm ci
check: [npm test, npm run lint]
review: { command: [sh, review.sh] }
coordinator: false
constraints: [Do not change the public API.]
protect: [fixtures/golden/**]
copy: .env.test
budget: { usd: 40, task: { usd: 5 } }
until: 07:00
land: night
approve: false
sandbox: { write: [~/.terraform.d] }
`);
  expect(settings).toMatchObject({
    jobs: 3,
    harness: ["claude:opus", { codex: "gpt-5" }, { acp: ["opencode", "acp"], model: "m" }],
    review: { command: ["sh", "review.sh"] },
    coordinator: false,
    budget: { usd: 40, task: { usd: 5 } },
    until: "07:00",
  });
});

test.each([
  ["check:\u00a0npm\u00a0test\rjobs: 2", { check: "npm test", jobs: 2 }],
  ["check: true", { check: "true" }],
  ["check: x\r\nreview: No\r\napprove: yes\r\n", { check: "x", review: false, approve: true }],
  ['check: x\nproject: 2048\njobs: "3"\nsetup:\ncopy: ~', { check: "x", project: "2048", jobs: 3 }],
  ["check: x\nbudget:\n  usd: $7.50\n  tokens: 5M", { check: "x", budget: { usd: 7.5, tokens: 5e6 } }],
  ["check: x\nbudget:\n  tokens: 5,000,000\n  usd: none", { check: "x", budget: { usd: false, tokens: 5e6 } }],
])("%j is read as it is meant", (text, settings) => {
  expect(parseConfig(text)).toEqual(settings);
});

test.each([
  ["", /^muster.yaml: check: give the command/],
  ["jobs: 2\nchecks: npm test", /line 2: checks: there is no such setting. Did you mean check\?$/],
  ["check: x\n\njobs: many", /line 3: jobs: use a whole number/],
  ["check: x\nbudget:\n  task:\n    usd: 1,500", /line 4: budget.task.usd: use a number/],
  ["check: x\nbudget:\n  dollars: 5", /line 3: budget.dollars: there is no such setting/],
  ["check: x\nharness: gemini", /line 2: harness: use claude, codex/],
  ["check: x\nuntil: soon", /line 2: until: use a time/],
  ["check: x\nconstraints:\n  - Fine.\n  - Note: a colon", /line 4: constraints: /],
  ["check: x\ncheck: y", /line 2: .*unique/],
  ["check: x\nprotect: [**/golden]", /line 2: put a value that starts with \* in quotes/],
  ["check: ! grep -r TODO src", /line 1: put a value that starts with ! in quotes/],
  ["```yaml\ncheck: x\n```", /line 1: remove the lines of backticks/],
  ["check: echo note: done", /line 1: .*Put a value in quotes/],
  ["- npm test", /the file must hold settings/],
])("the mistake in %j is named with its line", (text, message) => {
  expect(() => parseConfig(text)).toThrow(message);
});

test("the JSON Schema has the types that an editor expects", () => {
  const { properties, required } = configJsonSchema();
  expect([required, properties.jobs.type, properties.approve.type]).toEqual([["check"], "integer", "boolean"]);
});

test("a night and a task are capped in both measures, unless the file says otherwise", () => {
  const task = { usd: 5, tokens: 10e6 };
  expect(nightBudget(undefined)).toEqual({ night: { usd: 20, tokens: 40e6 }, task, assumed: true });
  expect(nightBudget({ usd: 100 })).toEqual({ night: { usd: 100, tokens: 200e6 }, task, assumed: false });
  expect(nightBudget({ tokens: 1e6, task: { usd: false } })).toMatchObject({
    night: { usd: 0.5 },
    task: { tokens: 10e6 },
  });
  expect(nightBudget({ usd: false }).night).toEqual({ tokens: 40e6 });
  expect(nightBudget(false)).toEqual({ night: {}, task: {}, assumed: false });
});

test("any folder's name gives a project's", () => {
  expect(["/a/My Shop (v2)", "/a/.dotfiles", "/a/café", "/a/商店"].map(projectNameOf)).toEqual([
    "My-Shop-v2",
    "dotfiles",
    "cafe",
    "project",
  ]);
});
