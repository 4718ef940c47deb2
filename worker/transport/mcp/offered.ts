import type { Tool } from "@modelcontextprotocol/server";
import type { Role } from "../../protocol/agents.ts";
import type { OperationName } from "../../protocol/table.ts";
import { TOOL_NAMES, TOOLS_JSON } from "../descriptions.ts";

export function toolsFor(role: Role): Tool[] {
  return JSON.parse(TOOLS_JSON[role] as string);
}

export function isTool(name: string): name is OperationName {
  return TOOL_NAMES.includes(name);
}
