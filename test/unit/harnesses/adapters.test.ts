import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { harnessChoices, openHarness } from "../../../client/harnesses/choose.ts";

const REQUEST = { prompt: "Do the task.", cwd: "/scratch/checkout", sandboxed: false };
const TURN = 10_200;
const [claude, codex] = [{ kind: "claude" }, { kind: "codex" }];
const [acp, script] = [
  { kind: "acp", words: ["agent"] },
  { kind: "command", words: ["agent.sh"] },
];

/** What a real harness printed. test/harnesses/record.ts makes these. */
const recorded = (name) => readFileSync(join(import.meta.dirname, "streams", `${name}.jsonl`), "utf8").split("\n");

async function replay(choice, lines, request = {}) {
  const [events, sent] = [[], []];
  const wire = { emit: (event) => events.push(event), write: (text) => sent.push(text) > 0, closeInput() {} };
  const conversation = openHarness(choice).converse({ ...REQUEST, ...request }, wire);
  for (const line of lines) {
    conversation.read(typeof line === "string" ? line : JSON.stringify(line));
    await setImmediate();
  }
  conversation.finish?.();
  const of = (type) => events.filter((event) => event.type === type);
  const sum = (measure) =>
    Number(
      of("spend")
        .reduce((total, { spent }) => total + (spent[measure] ?? 0), 0)
        .toFixed(6),
    );
  return { of, sent, ending: of("ending").at(-1)?.ending, spent: { tokens: sum("tokens"), usd: sum("usd") } };
}

describe("a recorded run", () => {
  test.each([
    ["claude-work", claude, { tokens: 3 * TURN, usd: 0.132 }],
    ["claude-work", script, { tokens: 3 * TURN, usd: 0.132 }],
    ["codex-work", codex, { tokens: 3 * TURN, usd: 0.495 }],
    ["codex-exec", script, { tokens: 3 * TURN, usd: 0.495 }],
    // OpenCode gives the cost of all turns, and the tokens of the last.
    ["acp-work", acp, { tokens: TURN, usd: 0.099 }],
  ])("%s, read by %o, gives its calls, results, spend and last message", async (name, choice, spent) => {
    const run = await replay(choice, recorded(name));
    expect(run.of("call").map(({ input }) => input.command)).toEqual([
      expect.stringContaining("echo one"),
      expect.stringContaining("echo two"),
    ]);
    expect(run.of("result").map(({ text }) => text)).toEqual([
      expect.stringContaining("one"),
      expect.stringContaining("two"),
    ]);
    expect(run.of("result").map(({ id }) => id)).toEqual(run.of("call").map(({ id }) => id));
    expect(run).toMatchObject({ spent, ending: { kind: "finished", text: "All done." } });
  });

  test.each([
    ["claude-resumed", claude, 0.044],
    ["codex-resumed", codex, 0.165],
  ])("%s is charged only for its own turn", async (name, choice, usd) => {
    expect((await replay(choice, recorded(name), { resume: "earlier" })).spent).toEqual({ tokens: TURN, usd });
  });

  test("of Claude Code counts a subagent's turns, and tells its calls from the main agent's", async () => {
    const lines = recorded("claude-subagent");
    const run = await replay(claude, lines);
    const turns = new Set(lines.join("").match(/"id":"msg_\d+"/g)).size;
    expect(run.spent.tokens).toBe(turns * TURN);
    expect(run.of("call")).toMatchObject([
      { tool: "Agent", subagent: undefined },
      { tool: "Bash", subagent: run.of("call")[0].id },
    ]);
  });

  test("of Claude Code that is cut off has its last turn priced as the earlier ones were", async () => {
    const lines = recorded("claude-work");
    const cut = lines.findLastIndex((line) => line.includes('"message_delta"')) + 1;
    expect(await replay(claude, lines.slice(0, cut))).toMatchObject({
      ending: undefined,
      spent: { tokens: 3 * TURN, usd: 0.132 },
    });
  });

  test("of a Claude Code with no `get_usage` is priced turn by turn, cautiously, with a warning", async () => {
    const refusal = { type: "control_response", response: { subtype: "error", request_id: "get_usage-1" } };
    const lines = recorded("claude-work").map((line) => (line.includes("control_response") ? refusal : line));
    const run = await replay(claude, lines.slice(0, lines.indexOf(refusal) + 1));
    expect([run.spent.usd, run.of("warning")[0].text]).toEqual([0.165, expect.stringContaining("$15 a million")]);
  });

  test("of Codex with a listed model is charged its list price", async () => {
    const lines = recorded("codex-work").map((line) => line.replace(/"model":"[^"]+"/g, '"model":"gpt-5"'));
    const run = await replay(codex, lines);
    expect([run.spent.usd, run.of("warning")]).toEqual([0.0435, []]);
  });

  test.each([
    ["claude-turn-cap", claude, { kind: "capped", resumable: true }],
    ["claude-turn-cap", script, { kind: "capped" }],
    ["claude-limit", claude, { kind: "limited", resetsAt: undefined }],
    ["codex-limit", codex, { kind: "limited", resetsAt: new Date("2100-01-04T12:00:00Z") }],
  ])("%s, read by %o, ends as it should", async (name, choice, ending) => {
    expect((await replay(choice, recorded(name))).ending).toMatchObject(ending);
  });

  test("of Claude Code names a denied tool, and takes a limit's reset from its event", async () => {
    expect((await replay(claude, recorded("claude-turn-cap"))).of("denied")[0].tool).toBe("Write");
    const event = { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 4_102_444_800 } };
    expect((await replay(claude, [event, ...recorded("claude-limit")])).ending.resetsAt).toEqual(
      new Date("2100-01-01T00:00:00Z"),
    );
  });
});

test.each([
  ["/scratch/checkout/src/a.ts", "yes"],
  ["/scratch/checkout/../other/a.ts", "no"],
  ["/scratch/checkout-2/a.ts", "no"],
])("an ACP agent that asks to edit %s is told %s", async (path, optionId) => {
  const options = [
    { kind: "allow_always", optionId: "always" },
    { kind: "allow_once", optionId: "yes" },
    { kind: "reject_once", optionId: "no" },
  ];
  const params = { toolCall: { toolCallId: "1", kind: "edit", locations: [{ path }] }, options };
  const { sent } = await replay(acp, [{ id: 0, method: "session/request_permission", params }]);
  expect(JSON.parse(sent.at(-1))).toMatchObject({ id: 0, result: { outcome: { optionId } } });
});

describe("a plain command's output", () => {
  const usage = { input_tokens: 1, output_tokens: 20, cache_creation_input_tokens: 300, cache_read_input_tokens: 4000 };
  const result = {
    type: "result",
    subtype: "success",
    is_error: false,
    result: "Done é.",
    total_cost_usd: 0.42,
    usage,
  };
  const message = (id) => ({ type: "assistant", message: { id, model: "claude-sonnet-4-5", usage } });
  const done = { ending: { kind: "finished", text: "Done é." }, spent: { tokens: 4321, usd: 0.42 } };

  test.each([
    ["Claude Code's json", [result], done],
    ["its json with --verbose", [[{ type: "system" }, message("a"), result]], done],
    ["its json, indented", JSON.stringify(result, null, 2).split("\n"), done],
    ["its stream among other lines", ["{oops", message("a"), result, "bye"], done],
    [
      "its stream, cut off",
      [message("a"), message("a"), message("b")],
      { ending: undefined, spent: { tokens: 8642, usd: 0.005256 } },
    ],
    [
      "two of its runs",
      [
        { ...result, session_id: "a" },
        { ...result, session_id: "b" },
      ],
      { spent: { tokens: 8642, usd: 0.84 } },
    ],
    ["its error", [{ ...result, is_error: true }], { ...done, ending: { kind: "failed", detail: "Done é." } }],
    [
      "Codex's failure",
      [{ type: "turn.failed", error: { message: "Broken." } }],
      { ending: { kind: "failed", detail: "Broken." } },
    ],
    [
      "plain text",
      ["Done.", '{"usd": 3}', "[null]"],
      { ending: { text: 'Done.\n{"usd": 3}\n[null]' }, spent: { usd: 0 } },
    ],
    [
      "impossible figures",
      [{ ...result, total_cost_usd: -1, usage: { input_tokens: 1.5 } }],
      { ...done, spent: { tokens: 0, usd: 0 } },
    ],
  ])("is read from %s", async (_name, lines, expected) => {
    expect(await replay(script, lines)).toMatchObject(expected);
  });
});

describe("a command line", () => {
  const STREAMING = "--output-format stream-json --input-format stream-json --verbose --include-partial-messages";
  const started = (line, request) =>
    openHarness({ kind: "command", words: line.split(" ") })
      .command({ ...REQUEST, ...request })
      .join(" ");

  test.each([
    ["claude -p --output-format json --allowedTools A B", `claude -p --allowedTools A B ${STREAMING}`],
    [
      "nice /opt/claude --print --output-format=json --verbose --model x",
      `nice /opt/claude --print --model x ${STREAMING}`,
    ],
    ["codex exec --json -s read-only -c a=1 -", "codex app-server -c allow_login_shell=false -c a=1"],
    ["claude --version", "claude --version"],
    ["codex exec --json --oss -", "codex exec -c allow_login_shell=false --json --oss -"],
    ["codex -p work exec -o last.txt", "codex -p work exec -c allow_login_shell=false --json -o last.txt"],
    ["codex --version", "codex --version"],
    ["codex exec resume --last", "codex exec -c allow_login_shell=false --json resume --last"],
    ["sh agent.sh -p", "sh agent.sh -p"],
  ])("%s starts as %s", (line, expected) => {
    expect(started(line)).toBe(expected);
  });

  test("keeps a prompt of its own, and its own choice of conversation", async () => {
    const { sent } = await replay({ kind: "command", words: ["claude", "-p", "Be brief.", "--model", "x"] }, []);
    expect(JSON.parse(sent[0]).message.content).toBe("Be brief.\n\nDo the task.");
    expect(started("claude -p", { resume: "abc" })).toContain("--resume abc");
    expect(started("claude -p --no-session-persistence", { resume: "abc" })).not.toContain("--resume");
  });

  test("turns the harness's own sandbox off inside another", async () => {
    for (const own of ["-s read-only", "--sandbox=workspace-write", "--full-auto"])
      expect(started(`codex exec --json ${own} --oss -`, { sandboxed: true })).toBe(
        "codex exec -c allow_login_shell=false --sandbox danger-full-access --json --oss -",
      );
    expect(openHarness(claude).command({ ...REQUEST, sandboxed: true })).toContain('{"sandbox":{"enabled":false}}');
    const { sent } = await replay(codex, [{ id: 1, result: {} }], { sandboxed: true });
    expect(JSON.parse(sent.at(-1)).params.sandbox).toBe("danger-full-access");
  });

  test("of --harness names models, and is refused when it cannot work", () => {
    expect(harnessChoices(["claude:opus,codex", "acp"], ["opencode", "acp"])).toEqual([
      { kind: "claude", model: "opus" },
      { kind: "codex" },
      { kind: "acp", words: ["opencode", "acp"] },
    ]);
    expect(() => harnessChoices(["cluade"], [])).toThrow("Use one of claude, codex");
    expect(() => harnessChoices(["claude"], ["claude", "-p"])).toThrow("starts the agent itself");
    expect(() => openHarness({ kind: "acp" })).toThrow("needs the agent's command");
  });
});
