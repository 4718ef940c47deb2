import type { Tool } from "@modelcontextprotocol/server";
import { ROLES, type Role } from "../../protocol/agents.ts";
import type { Operation } from "../../protocol/operation.ts";
import { OPERATION_NAMES, type OperationName, operations } from "../../protocol/table.ts";
import { KEY_ARGUMENT } from "./key-argument.ts";
import { type JsonSchema, listOnly, reword, toolSchema } from "./schema.ts";
import { DESCRIPTIONS, FIELD_WORDS, WORKER_FIELDS } from "./wording.ts";

function offeredTo(name: OperationName): readonly Role[] {
  const { roles, mcp = roles }: Operation = operations[name];
  return mcp === false ? [] : roles.filter((role) => mcp.includes(role));
}

/** For the program that runs a model: the model itself does not know what it spends, or when its provider fails. */
const RUNNER_FIELDS = [
  "calls",
  "spent",
  "peek",
  "confirm",
  "supervised",
  "asSupervisor",
  "baseline",
  "wakeOnMail",
  "outage",
  "attach",
];

function describeTool(name: OperationName, whole: JsonSchema, role: Role): Tool {
  const { method, summary }: Operation = operations[name];
  const listing = role === "worker" ? WORKER_FIELDS[name] : undefined;
  const schema = listing ? listOnly(whole, listing) : whole;
  const fields = Object.entries(schema.properties ?? {}).filter(([field]) => !RUNNER_FIELDS.includes(field));
  // A client resends under a new JSON-RPC id, so only the arguments can tell a resend from a second call.
  const keyed = method === "POST";
  // A reporter can read nothing, and so has no etag to send.
  const matched = schema.properties?.ifMatch && role !== "reporter" ? ["ifMatch"] : [];
  const inputSchema = {
    ...schema,
    properties: { ...Object.fromEntries(fields), ...(keyed && { [KEY_ARGUMENT]: { type: "string" } }) },
    ...(keyed && { required: [...(schema.required ?? []), ...matched, KEY_ARGUMENT] }),
  } as Tool["inputSchema"];
  return {
    name,
    description: DESCRIPTIONS[name] ?? summary,
    inputSchema,
    ...(method === "GET" && { annotations: { readOnlyHint: true } }),
  };
}

/** In these, null clears a field. Elsewhere it only leaves one out. */
const CLEARING: OperationName[] = ["amend", "updatePolicy", "putProject"];

const SCHEMAS = new Map(
  OPERATION_NAMES.filter((name) => offeredTo(name).length > 0).map((name) => [
    name,
    reword(toolSchema(operations[name].input, CLEARING.includes(name)), FIELD_WORDS),
  ]),
);

function toolsOf(role: Role): Tool[] {
  return [...SCHEMAS].flatMap(([name, schema]) =>
    offeredTo(name).includes(role) ? describeTool(name, schema, role) : [],
  );
}

export const TOOLS_BY_ROLE = Object.fromEntries(ROLES.map((role) => [role, toolsOf(role)])) as Record<Role, Tool[]>;
