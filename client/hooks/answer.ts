import type { Brief } from "../../worker/protocol/brief.ts";
import type { Hook } from "./hook.ts";

/** Past 10,000 both tools show only a preview. Claude Code counts characters, and Codex counts bytes. */
const OUTPUT_LIMIT = 9_900;
/** Room for what is said of a cut. */
const NOTICE_ROOM = 200;
const CUT = "\n[…cut: call resume for the rest]";
const CONTINUED = "\n[…continued at your next tool call]";

/** As much of the text's start as the tool shows. */
function leading({ identity }: Hook, text: string, room: number): string {
  if (identity.isClaude) return text.slice(0, room).replace(/[\ud800-\udbff]$/, "");
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(room)).read);
}

/** The sections of a brief that are never cut. Everyone's text is quoted, so only the board can write a heading. */
function rulesOf({ text }: Brief): string[] {
  return text.split(/\n\n(?=## |Parts were cut)/).filter((section) => /^## (Constraints|Decisions)\n/.test(section));
}

/** Gives what fits, and keeps the rest for the agent's next tool call. */
function inParts(hook: Hook, text: string): string {
  const most = leading(hook, text, OUTPUT_LIMIT - NOTICE_ROOM);
  const lineEnd = most.lastIndexOf("\n") + 1;
  const part = most !== text && lineEnd > most.length / 2 ? most.slice(0, lineEnd) : most;
  hook.memory.set("unsaid", text.slice(part.length) || undefined);
  return part === text ? part : part + CONTINUED;
}

/** The next part of a brief that was too long for one answer. */
export function nextPart(hook: Hook): string | undefined {
  const unsaid = hook.payload.subagent ? undefined : hook.memory.get("unsaid");
  return unsaid && `Your brief goes on:\n${inParts(hook, unsaid)}`;
}

/** Shortens words to what the tool shows. A brief's constraints and decisions then come first, and are never lost. */
function shorten(hook: Hook, words: string): string {
  if (leading(hook, words, OUTPUT_LIMIT) === words) return words;
  const cut = (text: string): string => leading(hook, text, OUTPUT_LIMIT - NOTICE_ROOM) + CUT;
  const brief = hook.held?.brief;
  const rules = brief && words.includes(`# Task ${brief.taskId}`) ? rulesOf(brief) : [];
  if (rules.every((rule) => cut(words).includes(rule))) return cut(words);
  const first = `These hold for task ${brief?.taskId}, whose brief follows.\n\n${rules.join("\n\n")}`;
  const rest = rules.reduce((text, rule) => text.replace(`\n\n${rule}`, ""), words);
  return inParts(hook, `${first}\n\n${rest}`);
}

/** What a hook prints, in the form that its event takes. It never prints `allow`, which skips the user's prompt. */
export function formatAnswer(hook: Hook, words: string): object {
  const { event } = hook.payload;
  const text = shorten(hook, words);
  if (event === "Stop") return { decision: "block", reason: text };
  const answer =
    event === "PreToolUse"
      ? { permissionDecision: "deny", permissionDecisionReason: text }
      : { additionalContext: text };
  const ending = hook.endsTurn && { continue: false, stopReason: text };
  return { ...ending, hookSpecificOutput: { hookEventName: event, ...answer } };
}
