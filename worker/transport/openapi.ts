import { type Operation, pathFields } from "../protocol/operation.ts";
import { PROBLEMS, type ProblemCode } from "../protocol/problems.ts";
import { OPERATION_NAMES, type OperationName, operations } from "../protocol/table.ts";
import { unique } from "../rules/values.ts";
import { INTRODUCTION, LESSONS } from "./openapi/lessons.ts";
import { convertSchemas, type JsonSchema, ref } from "./openapi/schemas.ts";

const IDEMPOTENCY_KEY = {
  name: "Idempotency-Key",
  in: "header",
  description: "For 24 hours, the same request under this key writes nothing more.",
  schema: { type: "string", maxLength: 255 },
};

const ALWAYS: ProblemCode[] = [
  "invalid",
  "unauthenticated",
  "forbidden",
  "over_limit",
  "rate_limited",
  "internal",
  "unavailable",
];

/** Every code with which an operation may be refused. */
function refusalsOf(name: OperationName): ProblemCode[] {
  const { method, path, input }: Operation = operations[name];
  const writes = method !== "GET";
  const implied: [boolean, ProblemCode[]][] = [
    [writes, ["too_large", "idempotency_mismatch"]],
    [path.includes("{"), ["not_found"]],
    [writes && path.startsWith("/v1/allocations/"), ["allocation_ended"]],
    ["ifMatch" in input.shape, ["version_changed", "wrong_status"]],
  ];
  const own = LESSONS[name]?.refuses ?? [];
  return unique([...ALWAYS, ...implied.flatMap(([holds, codes]) => (holds ? codes : [])), ...own]);
}

function refusalResponses(name: OperationName): object {
  const byStatus = Map.groupBy(refusalsOf(name), (code) => PROBLEMS[code].status);
  const responses = [...byStatus].map(([status, codes]) => [
    status,
    {
      description: codes.map((code) => `\`${code}\`: ${PROBLEMS[code].hint}`).join("\n\n"),
      content: { "application/problem+json": { schema: { $ref: ref("Problem") } } },
    },
  ]);
  return Object.fromEntries(responses);
}

function describe(name: OperationName, input: JsonSchema): object {
  const operation: Operation = operations[name];
  const lesson = LESSONS[name];
  const example: Record<string, unknown> = lesson?.example ?? {};
  const inPath = pathFields(operation);
  const fields = Object.entries(input.properties ?? {}) as [string, JsonSchema][];
  const required = input.required ?? [];
  const get = operation.method === "GET";
  const parameters = fields
    .filter(([field]) => get || inPath.includes(field))
    .map(([field, { description, ...schema }]) => ({
      name: field,
      in: inPath.includes(field) ? "path" : "query",
      description,
      required: required.includes(field),
      schema,
      example: example[field],
    }));
  const outsidePath = <Value>(entries: [string, Value][]): object =>
    Object.fromEntries(entries.filter(([field]) => !inPath.includes(field)));
  const body = {
    ...input,
    properties: outsidePath(fields),
    required: required.filter((field) => !inPath.includes(field)),
  };
  const content = { "application/json": { schema: body, example: outsidePath(Object.entries(example)) } };
  const asText = operation.textType && { [operation.textType]: { schema: { type: "string" } } };
  return {
    operationId: name,
    tags: [operation.path.split("/")[2]],
    summary: operation.summary,
    description: [lesson?.about, `Roles: ${operation.roles.join(", ")}.`].filter(Boolean).join("\n\n"),
    parameters: get ? parameters : [...parameters, IDEMPOTENCY_KEY],
    requestBody: get ? undefined : { required: body.required.length > 0, content },
    responses: {
      200: {
        description: "Done.",
        content: { ...asText, "application/json": { schema: { $ref: ref(`${name}Reply`) } } },
      },
      ...refusalResponses(name),
    },
  };
}

/** An input that is itself a named schema is spelled out, since its path fields go apart from its body. */
function inputOf(name: OperationName, schemas: Record<string, JsonSchema>): JsonSchema {
  const input = schemas[`${name}Input`] as JsonSchema;
  return input.$ref ? (schemas[input.$ref.slice(ref("").length)] as JsonSchema) : input;
}

export function openApiDocument(): object {
  const schemas = convertSchemas();
  const paths: Record<string, object> = {};
  for (const name of OPERATION_NAMES) {
    const { path, method } = operations[name];
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(name, inputOf(name, schemas)) };
    delete schemas[`${name}Input`];
  }
  return {
    openapi: "3.1.0",
    info: { title: "Muster", version: "1", description: INTRODUCTION },
    security: [{ bearer: [] }],
    paths,
    components: { schemas, securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
  };
}
