import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { EVENT_DATA } from "../../worker/protocol/events.ts";
import { READERS } from "../../worker/protocol/operation.ts";
import { DEFAULT_POLICY, policy } from "../../worker/protocol/policy.ts";
import { PROBLEMS } from "../../worker/protocol/problems.ts";
import { operations } from "../../worker/protocol/table.ts";
import { pages } from "./pages.ts";

const code = (text) => `\`${text}\``;
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function fields({ shape }, skip = () => false) {
  const names = Object.keys(shape).filter((name) => !skip(name));
  return names.map((name) => code(shape[name].safeParse(undefined).success ? `${name}?` : name)).join(" ");
}

function operationRow([name, { method, path, roles, summary, input }]) {
  const who = roles.join() === READERS.join() ? "all but reporter" : roles.join(", ");
  return [code(name), code(`${method} ${path}`), who, fields(input, (field) => path.includes(`{${field}}`)), summary];
}

const REFERENCE = `# Reference

Made from the board's schemas by \`npm test -- test/docs/reference --update\`. \`GET /openapi.json\` has the types and the replies.

## Operations

The name is the SDK's method and the MCP tool.

${table(["Name", "Request", "Roles", "Fields", "What it does"], Object.entries(operations).map(operationRow))}

## Error codes

${table(
  ["Status", "Code", "What to do"],
  Object.entries(PROBLEMS).map(([name, { status, hint }]) => [status, code(name), hint]),
)}

## Policy

${table(
  ["Field", "Default", "Meaning"],
  Object.entries(DEFAULT_POLICY).map(([name, value]) => [
    code(name),
    code(JSON.stringify(value)),
    policy.shape[name].description,
  ]),
)}

## Events

An event is \`{ seq, at, type, actor, taskId?, data }\`. \`changes\` holds the task's fields that it replaced.

${table(
  ["Type", "Data"],
  Object.entries(EVENT_DATA).map(([type, data]) => [code(type), fields(data)]),
)}
`;

test("the reference says what the schemas say", async () => {
  await expect(REFERENCE).toMatchFileSnapshot("../../docs/reference/board.md");
});

test("every link between pages leads somewhere, and the README lists every page", () => {
  const links = (page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    );
  expect(pages.flatMap(links).filter((path) => !existsSync(path))).toEqual([]);
  expect(links("README.md")).toEqual(expect.arrayContaining(pages.slice(1)));
});
