import { describe, expect, test } from "vitest";
import { OutputReader } from "../../../client/harnesses/output.ts";

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const usage = { input_tokens: 1, output_tokens: 20, cache_creation_input_tokens: 300, cache_read_input_tokens: 4000 };
const result = { type: "result", subtype: "success", is_error: false, result: "Done é.", total_cost_usd: 0.42, usage };
const message = (id) => ({ type: "assistant", message: { id, usage } });
const claude = { text: "Done é.", spent: { tokens: 4321, usd: 0.42 } };

describe("an agent's output", () => {
  test.each([
    ["Claude Code's json", JSON.stringify(result), claude],
    ["its json with --verbose", JSON.stringify([{ type: "system" }, message("a"), result]), claude],
    ["its json, indented", JSON.stringify(result, null, 2), claude],
    ["its stream-json among other lines", `{oops\n${lines(message("a"), result)}bye\n`, claude],
    ["its stream, cut off", lines(message("a"), message("a"), message("b")), { text: "", spent: { tokens: 8642 } }],
    [
      "its subagents' usage",
      lines({ ...result, modelUsage: { big: { inputTokens: 5000, outputTokens: 1 }, small: { inputTokens: 9 } } }),
      { ...claude, spent: { tokens: 5010, usd: 0.42 } },
    ],
    ["its error", lines({ ...result, is_error: true }), { ...claude, error: "Done é." }],
    [
      "Codex's events",
      lines(
        { type: "item.completed", item: { type: "agent_message", text: "Looking." } },
        { type: "item.completed", item: { type: "agent_message", text: "Mended." } },
        { type: "item.completed", item: { type: "reasoning", text: "Hm." } },
        { type: "turn.completed", usage: { input_tokens: 100, cached_input_tokens: 80, output_tokens: 7 } },
      ),
      { text: "Mended.", spent: { tokens: 107 } },
    ],
    ["its failure", lines({ type: "turn.failed", error: { message: "Limit." } }), { text: "", error: "Limit." }],
    ["plain text", 'Done.\n{"usd": 3}\n[null]', { text: 'Done.\n{"usd": 3}\n[null]' }],
    ["impossible figures", lines({ ...result, total_cost_usd: -1, usage: { input_tokens: 1.5 } }), { text: "Done é." }],
  ])("is read from %s, however it is split", (_name, output, report) => {
    for (const size of [1, 7, output.length]) {
      const reader = new OutputReader();
      for (let at = 0; at < output.length; at += size) reader.add(output.slice(at, at + size));
      expect(reader.finish()).toEqual(report);
    }
  });
});
