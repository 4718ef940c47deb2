import * as z from "zod";
import { allocation } from "../protocol/allocations.ts";
import { brief } from "../protocol/brief.ts";
import { check, contract } from "../protocol/contract.ts";
import { event } from "../protocol/events.ts";
import { type Operation, pathFields } from "../protocol/operation.ts";
import { problem } from "../protocol/problems.ts";
import { operations } from "../protocol/table.ts";
import { task } from "../protocol/tasks.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const SHARED = {
  Task: task,
  Contract: contract,
  Check: check,
  Allocation: allocation,
  Brief: brief,
  Event: event,
  Problem: problem,
};
const ref = (id: string): string => `#/components/schemas/${id}`;
const IDEMPOTENCY_KEY = { name: "Idempotency-Key", in: "header", schema: { type: "string", maxLength: 255 } };

/** Converts all schemas in one go, so that the shared ones are referred to and not repeated. */
function convertSchemas(): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(SHARED)) registry.add(schema, { id });
  for (const [name, { input, output }] of Object.entries(operations)) {
    registry.add(input.clone(), { id: `${name}Input` });
    registry.add(output.clone(), { id: `${name}Reply` });
  }
  // As input, an object that is not strict allows more fields, which replies may gain.
  const { schemas } = z.toJSONSchema(registry, { uri: ref, io: "input" });
  return Object.fromEntries(Object.entries(schemas).map(([id, { $id, $schema, ...schema }]) => [id, schema]));
}

function describe(name: string, operation: Operation, input: JsonSchema): object {
  const inPath = pathFields(operation);
  const fields = Object.entries(input.properties ?? {});
  const required = input.required ?? [];
  const get = operation.method === "GET";
  const parameters = fields
    .filter(([field]) => get || inPath.includes(field))
    .map(([field, schema]) => ({
      name: field,
      in: inPath.includes(field) ? "path" : "query",
      required: required.includes(field),
      schema,
    }));
  const body = {
    ...input,
    properties: Object.fromEntries(fields.filter(([field]) => !inPath.includes(field))),
    required: required.filter((field) => !inPath.includes(field)),
  };
  return {
    operationId: name,
    summary: operation.summary,
    description: `Roles: ${operation.roles.join(", ")}.`,
    parameters: get ? parameters : [...parameters, IDEMPOTENCY_KEY],
    requestBody: get
      ? undefined
      : { required: body.required.length > 0, content: { "application/json": { schema: body } } },
    responses: {
      200: { description: "Done.", content: { "application/json": { schema: { $ref: ref(`${name}Reply`) } } } },
      default: {
        description: "Refused.",
        content: { "application/problem+json": { schema: { $ref: ref("Problem") } } },
      },
    },
  };
}

export function openApiDocument(): object {
  const schemas = convertSchemas();
  const paths: Record<string, object> = {};
  for (const [name, operation] of Object.entries(operations)) {
    const described = describe(name, operation, schemas[`${name}Input`] as JsonSchema);
    paths[operation.path] = { ...paths[operation.path], [operation.method.toLowerCase()]: described };
    delete schemas[`${name}Input`];
  }
  return {
    openapi: "3.1.0",
    info: { title: "Muster", version: "1" },
    security: [{ bearer: [] }],
    paths,
    components: { schemas, securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
  };
}
