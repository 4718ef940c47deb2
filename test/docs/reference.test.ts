import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CONTENTS } from "../../client/cli/contents.ts";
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

function operationRow([name, { method, path, roles, summary, input, mcp = roles }]) {
  const who = roles.join() === READERS.join() ? "all but reporter" : roles.join(", ");
  return [
    code(name),
    code(`${method} ${path}`),
    who,
    mcp === roles ? "the same" : (mcp || ["none"]).join(", "),
    fields(input, (field) => path.includes(`{${field}}`)),
    summary,
  ];
}

const REFERENCE = `# Operations, errors, policy and events

Made from the board's schemas by \`npm test -- test/docs/reference --update\`. \`GET /openapi.json\` has the types and the replies.

## Operations

The name is the SDK's method. It is also an MCP tool for the roles in the column MCP.

${table(["Name", "Request", "Roles", "MCP", "Fields", "What it does"], Object.entries(operations).map(operationRow))}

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

const COMMANDS = `# Commands

Made from the command line's own list by \`npm test -- test/docs/reference --update\`. \`muster COMMAND --help\` has the rest.

${Object.entries(CONTENTS)
  .map(
    ([heading, lines]) =>
      `## ${heading}\n\n${table(
        ["Command", "What it does"],
        Object.entries(lines).map(([name, line]) => [code(name), line]),
      )}`,
  )
  .join("\n\n")}
`;

test("the page of commands lists what the help lists", async () => {
  await expect(COMMANDS).toMatchFileSnapshot("../../docs/reference/commands.md");
});

test("every link between pages leads somewhere, and the manual's contents list every page", () => {
  const links = (page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    );
  expect(pages.flatMap(links).filter((path) => !existsSync(path))).toEqual([]);
  expect(["docs/README.md", ...links("docs/README.md")]).toEqual(
    expect.arrayContaining(pages.filter((page) => page.startsWith("docs"))),
  );
});
