import { UserError } from "../common/user-error.ts";

/** What Claude Code and Codex write to a hook's standard input, as far as Muster reads it. */
export interface Payload {
  event: string;
  cwd: string;
  tool: string;
  input: Record<string, unknown>;
  lastMessage: string | undefined;
  /** Whether one of the agent's subagents made the call. */
  fromSubagent: boolean;
}

/** Both tools replace longer output with a preview. */
const OUTPUT_CHARS = 9_900;
const CUT = "\n[…cut: call resume for the rest]";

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
    fromSubagent: textOf(sent.agent_id) !== undefined,
  };
}

/** Joins what there is to say. Undefined when there is nothing. */
export function paragraphs(...parts: (string | false | undefined)[]): string | undefined {
  return parts.filter(Boolean).join("\n\n") || undefined;
}

/** Words for the agent, in the form that the event takes. A hook never prints `allow`, which skips the user's prompt. */
export function formatAnswer(event: string, words: string): object {
  const text = words.length > OUTPUT_CHARS ? words.slice(0, OUTPUT_CHARS - CUT.length).toWellFormed() + CUT : words;
  if (event === "Stop") return { decision: "block", reason: text };
  const answer =
    event === "PreToolUse"
      ? { permissionDecision: "deny", permissionDecisionReason: text }
      : { additionalContext: text };
  return { hookSpecificOutput: { hookEventName: event, ...answer } };
}
