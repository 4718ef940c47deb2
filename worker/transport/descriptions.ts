// The build runs this file and puts its values in its place, so that no isolate converts a schema. They must be JSON.
import { TOOLS_BY_ROLE } from "./mcp/tools.ts";
import { openApiDocument } from "./openapi.ts";

export const OPENAPI_JSON: string = JSON.stringify(openApiDocument());

/** Each role's MCP tools, as text: it costs nothing to load, and a request parses only its own role's. */
export const TOOLS_JSON: Record<string, string> = Object.fromEntries(
  Object.entries(TOOLS_BY_ROLE).map(([role, tools]) => [role, JSON.stringify(tools)]),
);

export const TOOL_NAMES: string[] = [
  ...new Set(Object.values(TOOLS_BY_ROLE).flatMap((tools) => tools.map(({ name }) => name))),
];
