import { UserError } from "../common/user-error.ts";

/** What Claude Code and Codex write to a hook's standard input, as far as Muster reads it. */
export interface Payload {
  event: string;
  cwd: string;
  tool: string;
  input: Record<string, unknown>;
  lastMessage: string | undefined;
  /** What the tool gave back, or its error. */
  result: unknown;
  /** The id of the subagent that made the call, if one did. */
  subagent: string | undefined;
  /** The type of each task that is still at work in the background, such as `subagent` or `shell`. */
  background: string[];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function parseJson(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

const ENDED = ["completed", "failed", "killed", "stopped", "cancelled"];

function runningTypes(tasks: unknown): string[] {
  const listed: Record<string, unknown>[] = Array.isArray(tasks) ? tasks.map(Object) : [];
  return listed.filter(({ status }) => !ENDED.includes(String(status))).map(({ type }) => String(type));
}

export function parsePayload(text: string): Payload {
  const sent = parseJson(text);
  const event = textOf(sent?.hook_event_name);
  if (!sent || !event) throw new UserError("Standard input must be a hook's JSON payload, with hook_event_name.");
  return {
    event,
    cwd: textOf(sent.cwd) ?? process.cwd(),
    tool: textOf(sent.tool_name) ?? "",
    input: Object(sent.tool_input),
    lastMessage: textOf(sent.last_assistant_message),
    result: sent.tool_response ?? sent.error,
    subagent: textOf(sent.agent_id),
    background: runningTypes(sent.background_tasks),
  };
}

/** Joins what there is to say. Undefined when there is nothing. */
export function paragraphs(...parts: (string | false | undefined)[]): string | undefined {
  return parts.filter(Boolean).join("\n\n") || undefined;
}
