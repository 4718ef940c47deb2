import { basename } from "node:path";
import * as z from "zod";
import { Transcript } from "../common/excerpt.ts";
import { ClaudeStream } from "./claude-stream.ts";
import { CodexExecStream } from "./codex-exec.ts";
import { codexHome } from "./codex-home.ts";
import { words as optionalWords, parseLine } from "./fields.ts";
import type { Conversation, Harness, RunRequest, Wire } from "./harness.ts";
import { success } from "./limits.ts";

const ofSession = z.object({ session_id: optionalWords }).catch({ session_id: undefined });

function converse(model: string | undefined, { prompt }: RunRequest, { emit, write, closeInput }: Wire): Conversation {
  write(prompt);
  closeInput();
  const plain = new Transcript();
  const codex = new CodexExecStream(emit, { home: codexHome(process.env), model });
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
      understood = codex.read(value) || readClaude(value) || understood;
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
      codex.close();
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
    unknown: true,
    writes: () => [],
    command: () => words,
    converse: (request, wire) => converse(model ?? (named < 0 ? undefined : words[named + 1]), request, wire),
  };
}
