import { dereference, validate } from "@cfworker/json-schema";
import { expect, test } from "vitest";
import { OPERATION_NAMES, operations } from "../../worker/protocol/table.ts";
import { LESSONS } from "../../worker/transport/openapi/lessons.ts";
import { openApiDocument } from "../../worker/transport/openapi.ts";

const document = JSON.parse(JSON.stringify(openApiDocument()));
const described = (name) => document.paths[operations[name].path][operations[name].method.toLowerCase()];

function unexplained(node, at) {
  if (typeof node !== "object" || node === null) return [];
  const fields = [...Object.entries(node.properties ?? {}), ...(node.parameters ?? []).map((one) => [one.name, one])];
  const parts = Object.entries(node).filter(([key]) => !["properties", "parameters", "example"].includes(key));
  return [
    ...fields.flatMap(([name, field]) => [
      ...(field.description ? [] : [`${at}.${name}`]),
      ...unexplained(field, `${at}.${name}`),
    ]),
    ...parts.flatMap(([, part]) => unexplained(part, at)),
  ];
}

test("every field says what it means", () => {
  const owners = [
    ...Object.entries(document.components.schemas),
    ...OPERATION_NAMES.map((name) => [name, described(name)]),
  ];
  const missing = [...new Set(owners.flatMap(([name, node]) => unexplained(node, name)))];
  expect(missing, "give each a .describe(), or a line in worker/transport/openapi/meanings.ts").toEqual([]);
});

test("every operation has a lesson, whose example the board would take", () => {
  const missing = OPERATION_NAMES.filter((name) => !LESSONS[name]?.about);
  expect(missing, "add each to worker/transport/openapi/lessons.ts").toEqual([]);
  for (const name of OPERATION_NAMES)
    expect(operations[name].input.safeParse(LESSONS[name].example).error, name).toBeUndefined();
});

test("each example fits the schema that is published beside it", () => {
  const lookup = dereference(document);
  for (const name of OPERATION_NAMES) {
    const body = described(name).requestBody?.content["application/json"];
    if (body) expect(validate(body.example, body.schema, "2020-12", lookup).errors, name).toEqual([]);
  }
});

test("an operation lists its own refusals, by status", () => {
  expect(described("step").responses[409].description).toMatch(/allocation_ended.*reread_required/s);
  expect(Object.keys(described("whoami").responses)).not.toContain("409");
});
