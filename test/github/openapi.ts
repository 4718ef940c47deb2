import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";

/** OpenAPI 3.0 says `nullable` where JSON Schema has a union. */
const spec = JSON.parse(readFileSync(new URL("fixtures/openapi.json", import.meta.url), "utf8"), (_key, node) => {
  if (node?.nullable !== true) return node;
  const { nullable: _nullable, ...rest } = node;
  return { anyOf: [{ type: "null" }, rest] };
});

const follow = (node) =>
  node?.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], spec)
    : node;
const validators = new Map();

function faults(schema, value, where) {
  if (!validators.has(schema))
    validators.set(schema, new Validator({ allOf: [schema], components: spec.components }, "7", false));
  const { errors } = validators.get(schema).validate(value);
  return errors
    .filter(({ keyword }) => !["allOf", "$ref", "items", "properties"].includes(keyword))
    .map(({ instanceLocation, error }) => `${where} ${instanceLocation}: ${error}`);
}

/** The operation that GitHub describes for a request, if it describes one. */
export function operationFor(method, pathname) {
  const path = Object.keys(spec.paths).find((path) =>
    new RegExp(`^${path.replace(/{\w+}/g, "[^/]+")}$`).test(pathname),
  );
  const operation = spec.paths[path]?.[method.toLowerCase()];
  return operation && { ...operation, name: `${method} ${path.replace("/repos/{owner}/{repo}", "")}` };
}

export function requestFaults(method, { pathname, searchParams }, body) {
  const operation = operationFor(method, pathname);
  if (!operation) return [`${method} ${pathname} is not described`];
  const { name } = operation;
  const found = [...searchParams].flatMap(([key, text]) => {
    const parameter = operation.parameters.map(follow).find((it) => it.in === "query" && it.name === key);
    if (!parameter) return `${name} has no parameter ${key}`;
    return faults(parameter.schema, parameter.schema.type === "integer" ? Number(text) : text, `${name} ${key}`);
  });
  const schema = operation.requestBody?.content["application/json"].schema;
  if (!schema) return body === undefined ? found : [...found, `${name} takes no body`];
  const unknown = Object.keys(body ?? {}).filter((key) => !(key in schema.properties));
  return [...found, ...unknown.map((key) => `${name} has no field ${key}`), ...faults(schema, body, name)];
}

export function replyFaults(method, pathname, { status, body }) {
  const { name, responses } = operationFor(method, pathname);
  if (!responses[status]) return [`${name} never answers ${status}`];
  const schema = follow(responses[status]).content?.["application/json"]?.schema;
  return schema ? faults(schema, body, `the reply to ${name}`) : [];
}
