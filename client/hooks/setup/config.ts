import { join } from "node:path";
import { packageRoot } from "../../common/paths.ts";
import { ASK_TOOLS, EDIT_TOOLS, SHELL_TOOLS, SUBMIT_TOOL } from "../guards/tools.ts";
import { type HookRole, ROLE_DEFINITIONS } from "../roles.ts";
import type { Edit } from "./edits.ts";
import type { JsonAddition } from "./json-edits.ts";
import type { Tool } from "./record.ts";

interface HookCommands {
  dir: string;
  url: string;
  role: HookRole;
  setupPath: string;
}

/** Long enough to hash a large working tree. */
const TIMEOUT_SECONDS = 60;
const GUARDED_TOOLS = [...EDIT_TOOLS, ...SHELL_TOOLS, ...ASK_TOOLS, SUBMIT_TOOL];

/** How a runner's agent uses MCP as itself. Both tools keep `MUSTER_TOKEN` from a headers helper. */
const RUN_AUTHORIZATION = "MUSTER_RUN_AUTHORIZATION";

function shellWord(word: string): string {
  if (/^[\w./:@=-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Whole paths, since the agent's PATH may have no `muster`, or an older Node. */
function hookCommand({ setupPath }: HookCommands): string {
  const words = [process.execPath, join(packageRoot(), "dist", "cli", "muster.js"), "hook", "--setup", setupPath];
  return words.map(shellWord).join(" ");
}

function hooks(wiring: HookCommands, ...more: string[]): JsonAddition[] {
  const handlers = [{ type: "command", command: hookCommand(wiring), timeout: TIMEOUT_SECONDS }];
  return ["SessionStart", "PreToolUse", "PostToolUse", "Stop", ...more].map((event) => ({
    how: "append",
    at: ["hooks", event],
    value: { ...(event === "PreToolUse" && { matcher: `^(${GUARDED_TOOLS.join("|")})$` }), hooks: handlers },
  }));
}

function claudeRole(role: HookRole): string {
  const { summary, mayEdit, mayAsk, instructions } = ROLE_DEFINITIONS[role];
  const disallowed = [...(mayEdit ? [] : ["Edit", "Write", "NotebookEdit"]), ...(mayAsk ? [] : ["AskUserQuestion"])];
  const fields = [`name: muster-${role}`, `description: ${summary}`, `disallowedTools: ${disallowed.join(", ")}`];
  return ["---", ...fields, "---", "", `You are a ${role} on a Muster board. ${instructions}`, ""].join("\n");
}

function claudeEdits(wiring: HookCommands): Edit[] {
  const { dir, url, role } = wiring;
  const server = {
    type: "http",
    url: `${url}/mcp`,
    headers: { Authorization: `\${${RUN_AUTHORIZATION}:-}` },
    headersHelper: `${hookCommand(wiring)} --headers`,
  };
  const settings: JsonAddition[] = [
    // A command that fails, as most in a loop do, brings this event instead of PostToolUse.
    ...hooks(wiring, "PostToolUseFailure"),
    { how: "append", at: ["enabledMcpjsonServers"], value: "muster" },
    { how: "append", at: ["permissions", "allow"], value: "mcp__muster" },
    // By default the ninth block in a row is ignored. The task's budget is what ends the loop.
    { how: "default", at: ["env", "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"], value: "1000" },
  ];
  return [
    { kind: "json", path: join(dir, ".claude", "settings.local.json"), additions: settings },
    {
      kind: "json",
      path: join(dir, ".mcp.json"),
      additions: [{ how: "set", at: ["mcpServers", "muster"], value: server }],
    },
    { kind: "file", path: join(dir, ".claude", "agents", `muster-${role}.md`), text: claudeRole(role) },
  ];
}

/** A JSON string is also a TOML one. */
function toml(fields: Record<string, string>): string {
  return Object.entries(fields)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");
}

function codexEdits(wiring: HookCommands): Edit[] {
  const { dir, url, role } = wiring;
  const { summary, mayEdit, instructions } = ROLE_DEFINITIONS[role];
  const server = toml({
    url: `${url}/mcp`,
    http_headers_helper: `${hookCommand(wiring)} --headers`,
    default_tools_approval_mode: "approve",
  });
  const definition = toml({
    name: `muster-${role}`,
    description: summary,
    developer_instructions: `You are a ${role} on a Muster board. ${instructions}`,
    ...(!mayEdit && { sandbox_mode: "read-only" }),
  });
  return [
    { kind: "json", path: join(dir, ".codex", "hooks.json"), additions: hooks(wiring) },
    {
      kind: "lines",
      path: join(dir, ".codex", "config.toml"),
      text: `[mcp_servers.muster]\n${server}env_http_headers = { Authorization = "${RUN_AUTHORIZATION}" }\n`,
      // TOML lets nothing be defined twice, and nothing be added to an inline table.
      clashes:
        /^[ \t]*\[?[ \t]*mcp_servers[ \t]*(\.[ \t]*["']?muster["']?(?![\w-])\]?|=)|^[ \t]*["']?muster["']?[ \t]*(= *\{|\.url\b)/m,
    },
    { kind: "file", path: join(dir, ".codex", "agents", `muster-${role}.toml`), text: definition },
  ];
}

/** What a tool needs in a project's config: the hooks, the MCP server and the role's definition. None holds a token. */
export function configEdits(tool: Tool, wiring: HookCommands): Edit[] {
  return tool === "claude" ? claudeEdits(wiring) : codexEdits(wiring);
}
