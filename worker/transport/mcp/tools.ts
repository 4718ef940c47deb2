import type { Tool } from "@modelcontextprotocol/server";
import { ROLES, type Role } from "../../protocol/agents.ts";
import type { Operation } from "../../protocol/operation.ts";
import { OPERATION_NAMES, type OperationName, operations } from "../../protocol/table.ts";
import { type JsonSchema, toolSchema } from "./schema.ts";

/** The argument that stands for the API's `Idempotency-Key` header. */
export const KEY_ARGUMENT = "idempotencyKey";

function offeredTo(name: OperationName): readonly Role[] {
  const { roles, mcp = roles }: Operation = operations[name];
  return mcp === false ? [] : roles.filter((role) => mcp.includes(role));
}

/** For the program that runs a model: the model itself does not know what it spends. */
const RUNNER_FIELDS = ["spent", "peek", "supervised", "asSupervisor", "baseline", "wakeOnMail"];
/** A worker's list is the one that must be smallest. Whoever approves its proposal can schedule it. */
const SPARED_WORKERS: Partial<Record<OperationName, string[]>> = {
  propose: ["budget", "watch", "assignee", "notBefore", "dedupKey", "needsOperator"],
  listTasks: ["order", "limit", "label"],
  inbox: ["limit"],
};

/** Fields that a tool takes and does not list. */
export function unlistedFields(name: OperationName, role: Role): string[] {
  return [...RUNNER_FIELDS, ...((role === "worker" && SPARED_WORKERS[name]) || [])];
}

function describeTool(name: OperationName, schema: JsonSchema, role: Role): Tool {
  const { method, summary }: Operation = operations[name];
  const unlisted = unlistedFields(name, role);
  const fields = Object.entries(schema.properties ?? {}).filter(([field]) => !unlisted.includes(field));
  // A client resends under a new JSON-RPC id, so only the arguments can tell a resend from a second call.
  const keyed = method === "POST";
  // A reporter can read nothing, and so has no etag to send.
  const matched = schema.properties?.ifMatch && role !== "reporter" ? ["ifMatch"] : [];
  const inputSchema = {
    ...schema,
    properties: { ...Object.fromEntries(fields), ...(keyed && { [KEY_ARGUMENT]: { type: "string" } }) },
    ...(keyed && { required: [...(schema.required ?? []), ...matched, KEY_ARGUMENT] }),
  } as Tool["inputSchema"];
  return { name, description: summary, inputSchema, ...(method === "GET" && { annotations: { readOnlyHint: true } }) };
}

// Built as the isolate starts, where time does not count against a request's CPU limit.
const SCHEMAS = new Map(
  OPERATION_NAMES.filter((name) => offeredTo(name).length > 0).map((name) => [
    name,
    toolSchema(operations[name].input),
  ]),
);

function toolsOf(role: Role): Tool[] {
  return [...SCHEMAS].flatMap(([name, schema]) =>
    offeredTo(name).includes(role) ? describeTool(name, schema, role) : [],
  );
}

export const TOOLS_BY_ROLE = Object.fromEntries(ROLES.map((role) => [role, toolsOf(role)])) as Record<Role, Tool[]>;

export function isTool(name: string): name is OperationName {
  return SCHEMAS.has(name as OperationName);
}
