import { basename } from "node:path";
import * as z from "zod";
import { Transcript } from "../common/excerpt.ts";
import { ClaudeStream } from "./claude-stream.ts";
import { asText, count, words as optionalWords, parseLine } from "./fields.ts";
import type { Conversation, Emit, Harness, RunRequest, Wire } from "./harness.ts";
import { failure, success } from "./limits.ts";
import { priceOf } from "./prices.ts";

const execItem = z.looseObject({ type: z.string(), id: z.string().catch(""), text: optionalWords });
const execLine = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn.started") }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z
      .object({ input_tokens: count, output_tokens: count, cached_input_tokens: count })
      .optional()
      .catch(undefined),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }).catch({ message: "an error" }) }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item: execItem }),
]);

/** Returns a reader of what `codex exec --json` prints, which says whether a line was of that kind. */
function codexExecReader(model: string | undefined, emit: Emit): (value: unknown) => boolean {
  let lastMessage = "";
  const readItem = (item: z.infer<typeof execItem>, completed: boolean): void => {
    if (item.type === "agent_message" && completed) {
      lastMessage = item.text ?? "";
      emit({ type: "text", text: lastMessage });
    }
    if (item.type !== "command_execution") return;
    if (completed)
      emit({ type: "result", id: item.id, text: asText(item.aggregated_output), error: item.status === "failed" });
    else emit({ type: "call", id: item.id, tool: "shell", input: { command: item.command } });
  };
  return (value) => {
    const { data } = execLine.safeParse(value);
    if (data?.type === "turn.started") emit({ type: "started", conversation: undefined });
    else if (data?.type === "turn.failed") emit({ type: "ending", ending: failure(data.error.message, lastMessage) });
    else if (data?.type === "turn.completed") {
      emit({ type: "ending", ending: success(lastMessage) });
      const {
        input_tokens: input = 0,
        output_tokens: output = 0,
        cached_input_tokens: cacheRead = 0,
      } = data.usage ?? {};
      const usage = { input, output, cacheRead, cacheWrite: 0 };
      if (input + output > 0)
        emit({ type: "spend", spent: { tokens: input + output, usd: priceOf(usage, model, emit) } });
    } else if (data) readItem(data.item, data.type === "item.completed");
    return data !== undefined;
  };
}

const ofSession = z.object({ session_id: optionalWords }).catch({ session_id: undefined });

function converse(model: string | undefined, { prompt }: RunRequest, { emit, write, closeInput }: Wire): Conversation {
  write(prompt);
  closeInput();
  const plain = new Transcript();
  const readCodex = codexExecReader(model, emit);
  // A script may start Claude Code several times, and each has totals of its own.
  const sessions = new Map<string | undefined, ClaudeStream>();
  let session: string | undefined;
  let understood = false;
  const readClaude = (value: unknown): boolean => {
    session = ofSession.parse(value).session_id ?? session;
    const stream = sessions.get(session) ?? new ClaudeStream(emit);
    sessions.set(session, stream);
    // Its input is closed, so it ends with its subagents or without them.
    stream.subagents = 0;
    return stream.read(value) !== undefined;
  };
  const readJson = (text: string): void => {
    // With `--verbose`, Claude Code prints a whole session as one list.
    for (const value of [parseLine(text) ?? []].flat())
      understood = readCodex(value) || readClaude(value) || understood;
  };
  return {
    read(line) {
      plain.add(`${line}\n`);
      readJson(line);
      if (!understood) emit({ type: "printed", text: line });
    },
    finish() {
      // One object may be spread over many lines.
      if (!understood) readJson(plain.text);
      for (const stream of sessions.values()) stream.spend.estimate();
      if (understood) return;
      emit({ type: "ending", ending: success(plain.text.trimEnd()) });
    },
  };
}

/** Any program. It gets the prompt on its input, and what it prints in Claude Code's or Codex's JSON is understood. */
export function command(words: string[], model?: string): Harness {
  const named = words.findIndex((word) => word === "-m" || word === "--model");
  return {
    name: basename(words[0] ?? ""),
    words,
    speaksProtocol: false,
    writes: () => [],
    command: () => words,
    converse: (request, wire) => converse(model ?? (named < 0 ? undefined : words[named + 1]), request, wire),
  };
}
