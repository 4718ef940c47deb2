import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { CONTENTS } from "../../client/cli/contents.ts";
import { findCommand } from "../../client/cli/define.ts";
import { addOperationCommands, specOf } from "../../client/cli/operations/register.ts";
import { syntaxOf } from "../../client/cli/operations/syntax.ts";
import { createProgram } from "../../client/cli/program.ts";
import { startRunner } from "../../client/runner/main.ts";
import { createClient } from "../../client/sdk/index.ts";
import { pathFields } from "../../worker/protocol/operation.ts";
import { OPERATION_NAMES, operations } from "../../worker/protocol/table.ts";
import { runInProcess, shellWords } from "../support/cli-in-process.ts";

vi.mock("../../client/runner/main.ts", () => ({ startRunner: vi.fn() }));

const folder = mkdtempSync(join(tmpdir(), "muster-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

let requests;
beforeEach(() => {
  requests = [];
  vi.stubEnv("MUSTER_URL", "http://board.invalid");
  vi.stubEnv("MUSTER_TOKEN", "token");
  vi.stubEnv("MUSTER_ALLOCATION", undefined);
  vi.stubGlobal("fetch", async (url, { method, body }) => {
    const { pathname, searchParams } = new URL(url);
    requests.push({ method, path: pathname, query: Object.fromEntries(searchParams), body: body && JSON.parse(body) });
    return Response.json({ task: {}, allocation: {} });
  });
});

/** The derived commands alone, so that one written by hand under the same name is not run against a stub. */
async function runDerived(args) {
  const program = new Command().enablePositionalOptions().exitOverride();
  addOperationCommands(program);
  await program.parseAsync(args, { from: "user" });
}

const EXAMPLE_FILES = {
  "task.yaml": "title: Ship it",
  "plan.yaml": "- title: Ship it",
  "records.json": '{"records":[]}',
  "halt.json": '{"halt":{"reason":"cap","detail":"It has spent $20."}}',
  "digest.yaml": "cron: 0 9 * * *\ntask: { title: Write the digest }",
  "upload.json": '{"allocationId":7,"key":"run-1","kind":"diff","parts":[]}',
};

describe.each(OPERATION_NAMES)("%s", (name) => {
  const operation = operations[name];
  const spec = specOf(name);
  const route = { method: operation.method, path: operation.path.replace(/\{\w+\}/g, "1") };
  const ones = Object.fromEntries(Object.keys(operation.input.shape).map((field) => [field, 1]));

  test("is a method of the SDK", async () => {
    await createClient({ url: "http://board.invalid" })[name](ones);
    expect(requests).toMatchObject([route]);
  });

  test("is a command", async () => {
    expect(findCommand(createProgram(), spec.words)).toBeDefined();
    const input =
      operation.method === "GET"
        ? [...syntaxOf(operation, spec).required.values()].flatMap(({ term }) => (term.startsWith("-") ? [term, 1] : 1))
        : ["--file", file("ones.json", JSON.stringify(ones))];
    await runInProcess([...spec.words.split(" "), ...input, "--json"], runDerived);
    expect(requests).toMatchObject([route]);
  });

  const examples = [spec, ...(spec.variants ?? [])]
    .flatMap((each) => each.examples ?? [])
    .filter((line) => !line.includes(" < "));
  if (examples.length === 0) return;
  test.each(examples)("sends a valid request for: %s", async (line) => {
    vi.stubEnv("MUSTER_ALLOCATION", "7");
    const args = shellWords(line).map((word) => (word in EXAMPLE_FILES ? file(word, EXAMPLE_FILES[word]) : word));
    await runInProcess([...args.slice(1), "--json"], runDerived);
    const [{ method, path, body }] = requests;
    // Several ids go in one request, so that all or none are decided.
    const sent = /^muster \w+ \d+ \d+ \d+$/.test(line) ? operations.decide : operation;
    expect(`${method} ${path}`).toMatch(new RegExp(`^${sent.method} ${sent.path.replace(/\{\w+\}/g, "[^/]+")}$`));
    const inPath = Object.fromEntries(pathFields(sent).map((field) => [field, true]));
    if (body) expect(sent.input.omit(inPath).safeParse(body).error).toBeUndefined();
  });
});

test("every command's help has an example", async () => {
  const named = (command, words) => [
    words,
    ...command.commands.flatMap((child) => named(child, [...words, child.name()])),
  ];
  for (const words of named(createProgram(), [])) {
    const { code, stdout } = await runInProcess([...words, "--help"]);
    expect([code, stdout], words.join(" ")).toEqual([0, expect.stringMatching(/\nExamples?:\n.*muster /)]);
  }
});

test("the help lists every command, each on one line", async () => {
  const sections = Object.entries(CONTENTS).map(([heading, lines]) => [heading, Object.keys(lines)]);
  const commands = createProgram().commands.map((command) => command.name());
  expect(sections.flatMap(([, names]) => names).toSorted()).toEqual(commands.toSorted());

  const { stdout } = await runInProcess(["help"]);
  const listed = sections.map(([heading, names]) => `${heading}:\n${names.map((name) => `  ${name} .*\n`).join("")}`);
  expect(stdout).toMatch(new RegExp(listed.join("\n")));
});

test("`help` reaches a command of two words", async () => {
  expect((await runInProcess(["help", "agent", "add"])).stdout).toMatch(/^Usage: muster agent add/);
});

test.each(["run", "verify"])("`%s` takes labels as `propose` and `claim` do", async (name) => {
  await runInProcess([name, "--label", "a,b", "--label", "c", "--", "true"]);
  expect(startRunner).toHaveBeenLastCalledWith(expect.objectContaining({ labels: ["a,b", "c"], command: ["true"] }));
});

test("a read takes an age for a time", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2027-01-04T09:00:00Z") });
  onTestFinished(() => vi.useRealTimers());
  await runInProcess(["activity", "--since", "90m", "--json"]);
  expect(requests[0].query).toEqual({ since: "2027-01-04T07:30:00.000Z" });
});

describe("the command line becomes a request", () => {
  const checks = (...list) => ({ title: "T", checks: list });
  test.each([
    [
      "propose T --constraint 'a, b' --constraint c --label x --depends-on 1,2 --depends-on 3 --needs-operator",
      { title: "T", constraints: ["a, b", "c"], labels: ["x"], dependsOn: [1, 2, 3], needsOperator: true },
    ],
    [
      "propose --title 12 --budget steps=8,usd=.5 --budget noops=2",
      { title: "12", budget: { steps: 8, usd: 0.5, noops: 2 } },
    ],
    [
      "propose T --check review --check 'review: a: b'",
      checks({ kind: "review" }, { kind: "review", criteria: "a: b" }),
    ],
    ["propose T --check 'command:npm test -- a:b'", checks({ kind: "command", run: "npm test -- a:b" })],
    ["propose T --check https://a.test/x", checks({ kind: "http", url: "https://a.test/x" })],
    [
      "propose T --check 'fact:ci/{task} eq ALL GREEN'",
      checks({ kind: "fact", key: "ci/{task}", op: "eq", value: "ALL GREEN" }),
    ],
    ["propose T --check 'state:n in [1, 2]'", checks({ kind: "state", key: "n", op: "in", value: [1, 2] })],
    ["propose T --check 'state:n exists'", checks({ kind: "state", key: "n", op: "exists" })],
    ["propose T --not-before 2027-01-04", { title: "T", notBefore: "2027-01-04T00:00:00Z" }],
    ["amend 1 --reason r --constraint c", { reason: "r", addConstraints: ["c"] }],
    [
      "amend 1 --reason r --set-label x --clear assignee --clear dependsOn",
      { reason: "r", labels: ["x"], assignee: null, dependsOn: [] },
    ],
    [
      "resolve 1 retry --happened 3 --no-happened 4",
      {
        action: "retry",
        effects: [
          { id: 3, happened: true },
          { id: 4, happened: false },
        ],
      },
    ],
    [
      `step 1 --set n=3 --set f=0.90 --set gone=null --set 'q="3"' --set url=a=b,c --set '{"o":[1]}'`,
      { set: { n: 3, f: 0.9, gone: null, q: "3", url: "a=b,c", o: [1] } },
    ],
    [
      "step 1 --set a=1234e56 --set b=12345678901234567890 --set c=007 --set d=1e999",
      { set: { a: "1234e56", b: "12345678901234567890", c: "007", d: "1e999" } },
    ],
    ["escalate 1 --option a --question Q --option b", { question: { text: "Q", options: ["a", "b"] } }],
    [
      "verdict 1 --pass c1=x=1 --unverified c2=no",
      {
        results: [
          { checkId: "c1", result: "pass", evidence: "x=1" },
          { checkId: "c2", result: "unverified", evidence: "no" },
        ],
      },
    ],
    ["claim --task-id 4 --wait-seconds 5 --peek", { taskId: 4, waitSeconds: 5, peek: true }],
    ["fact t -5 --version 2", { key: "t", value: -5, version: 2 }],
    [
      "policy set maxActive=null defaultBudget.usd=2 httpHosts=a.test --no-mail-delivery",
      { maxActive: null, defaultBudget: { usd: 2 }, httpHosts: ["a.test"], mailDelivery: false },
    ],
    ["agent add ci --role reporter --fact-prefix ci/", { name: "ci", role: "reporter", factPrefixes: ["ci/"] }],
    ["pause", { paused: true }],
  ])("%s", async (line, body) => {
    await runInProcess([...shellWords(line), "--json"]);
    expect(requests.map((request) => request.body)).toEqual([body]);
  });

  test("flags add to a file's lists and objects, and replace its other values", async () => {
    const path = file(
      "full.yaml",
      "title: Old\nconstraints: [a]\nbudget: {steps: 3}\nnotBefore: 2027-01-04T09:00:00Z\nlabels: [no]",
    );
    await runInProcess(["propose", "New", "--constraint", "b", "--budget", "usd=1", "--file", path, "--json"]);
    expect(requests[0].body).toEqual({
      title: "New",
      constraints: ["a", "b"],
      budget: { steps: 3, usd: 1 },
      notBefore: "2027-01-04T09:00:00Z",
      labels: ["no"],
    });
  });

  test("MUSTER_ALLOCATION names the allocation, unless the command does", async () => {
    vi.stubEnv("MUSTER_ALLOCATION", "7");
    for (const line of ["step", "effect db:x", "step 8", "effect db:x --allocation 9"])
      await runInProcess([...shellWords(line), "--json"]);
    expect(requests.map(({ path }) => path.split("/")[3])).toEqual(["7", "7", "8", "9"]);
  });
});

describe("bad usage exits 2, says what is wrong and sends nothing", () => {
  async function expectUsage(args, message) {
    expect(await runInProcess(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(requests).toEqual([]);
  }

  test.each([
    ["taks", /Did you mean tasks/],
    ["propose", /Missing <title>/],
    ["propose Fix the test", /too many arguments/],
    ["propose T --constraints c", /Did you mean --constraint/],
    ["propose T --outcome a --outcome b", /only once/],
    ["propose T --priority ''", /--priority: "" is not a number/],
    ["propose T --not-before 2h", /--not-before: "2h" is not a time. Use a date/],
    ["help agent hire", /no command "agent hire"/],
    ["propose T --budget 8", /write KEY=VALUE/],
    ["propose T --check 'npm test'", /not a check.*command:COMMAND/],
    ["propose T --check 'fact:k eq'", /KEY OP VALUE/],
    ["propose --file absent.yaml", /Cannot read absent.yaml/],
    ["show twelve", /<id>: "twelve" is not a number/],
    ["tasks --status open", /one of proposed, queued/],
    ["step --set n=1", /MUSTER_ALLOCATION/],
    ["settle 1 --happened --no-happened", /only once/],
    ["verdict 1", /--pass, --fail or --unverified/],
    ["approve 1 --idempotency-key é", /ASCII/],
    ["serve --port 70000", /from 0 to 65535/],
  ])("%s", (line, message) => expectUsage(shellWords(line), message));

  test.each([
    ["a repeated key", '{"title":"a","constraints":["x"],"constraints":[]}', /unique/],
    ["broken YAML", "title: [a", /line 1/],
    ["a second document", "title: a\n---\ntitle: b", /multiple documents/],
    ["an unknown tag", "title: !env A", /tag/],
    ["an infinite number", "title: a\npriority: .inf", /finite/],
    ["a circular alias", "&a {title: *a}", /JSON or YAML/],
    ["nothing", "", /an object/],
    ["bytes that are not UTF-8", Buffer.from("title: caf\xe9", "latin1"), /not UTF-8/],
  ])("a file with %s", (_fault, text, message) => expectUsage(["propose", "--file", file("bad.yaml", text)], message));
});
