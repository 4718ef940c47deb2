import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { harnessBin } from "./harness-programs.ts";

/** What a turn uses unless its move says otherwise. */
export const TURN = { input: 10_000, output: 200 };
export const TURN_TOKENS = TURN.input + TURN.output;

/** Each harness has its own name and arguments for running a command. */
const SHELL_TOOLS = {
  Bash: (command) => ({ command }),
  bash: (command) => ({ command, description: "Run a command" }),
  exec_command: (cmd) => ({ cmd, yield_time_ms: 30_000 }),
  // Codex gives its newer models one tool, which runs JavaScript that calls the others.
  exec: (cmd) => `text(await tools.exec_command(${JSON.stringify(SHELL_TOOLS.exec_command(cmd))}))`,
};

const blocks = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textOf = (content) =>
  blocks(content)
    .flatMap(({ text }) => text ?? [])
    .join("\n");

/** Anthropic's Messages API, which Claude Code and OpenCode speak. */
const messagesApi = {
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => blocks(content).filter(({ type }) => type === "tool_result"))
      .map(({ content }) => textOf(content)),
  *reply({ id, model, call, text, usage }) {
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [] };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    yield { type: "message_start", message: { ...message, usage: { input_tokens: usage.input, output_tokens: 1 } } };
    yield { type: "content_block_start", index: 0, content_block };
    yield { type: "content_block_delta", index: 0, delta };
    yield { type: "content_block_stop", index: 0 };
    const stop_reason = call ? "tool_use" : "end_turn";
    yield { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } };
    yield { type: "message_stop" };
  },
};

/** OpenAI's Responses API, which Codex speaks. */
const responsesApi = {
  results: ({ input }) =>
    input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => textOf(output)),
  *reply({ id, call, text, usage }) {
    const { input, ...named } = call ?? {};
    const form =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    const item = call
      ? { ...form, ...named, call_id: `call_${id}` }
      : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
    const counts = { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output };
    yield { type: "response.created", response: { id: `resp_${id}` } };
    yield { type: "response.output_item.done", output_index: 0, item };
    yield { type: "response.completed", response: { id: `resp_${id}`, usage: counts } };
  },
};

const APIS = { "/v1/messages": messagesApi, "/v1/responses": responsesApi };

const toolNames = (tools) => tools.flatMap((tool) => (tool.tools ? toolNames(tool.tools) : tool.name));

function callOf(move, tools) {
  if (move.tool) return { name: move.tool, namespace: move.namespace, input: move.input };
  if (move.run === undefined) return undefined;
  const name = tools.find((offered) => offered in SHELL_TOOLS);
  return { name, input: SHELL_TOOLS[name](move.run) };
}

/** A script that plays these moves in order, and then says that it is done. */
export const play =
  (...moves) =>
  ({ turn }) =>
    moves[turn] ?? { say: "Done." };

/**
 * A model on loopback for the real Claude Code, Codex and OpenCode. `script` gets each request and returns a move.
 *
 * A request is `{ text, results, turn, tools, model, api, body }`: all that the user has said in the conversation, the results
 * of its tool calls, and how many those are. A move is `{ run: "shell command" }`, `{ tool, input }`, `{ say }`, or
 * `{ status, headers, body }` for an error. It may add `usage: { input, output }`. A promise that never settles is a hang.
 *
 * @example const model = await startScriptedModel(play({ run: "touch a" }));
 */
export async function startScriptedModel(script, { thinkMs = 0 } = {}) {
  const model = {
    /** May be replaced between tests. */
    script,
    requests: [],
    /** The replies that were sent whole, and their tokens. */
    served: { turns: 0, input: 0, output: 0, tokens: 0 },
  };
  const answer = async (incoming, response) => {
    const path = new URL(incoming.url, "http://localhost").pathname;
    const api = incoming.method === "POST" && APIS[path];
    if (!api) return response.writeHead(404).end("{}");
    const body = await json(incoming);
    const said = (body.messages ?? body.input).filter(({ role }) => role === "user" || role === "system");
    const results = api.results(body);
    const tools = toolNames(body.tools ?? body.input?.filter(({ tools }) => tools) ?? []);
    const text = said.map(({ content }) => textOf(content)).join("\n");
    const request = { text, results, turn: results.length, tools, model: body.model, api: path, body };
    const id = model.requests.push(request);
    await sleep(thinkMs);
    const move = await model.script(request);
    if (response.destroyed) return;
    if (move.status) {
      response.writeHead(move.status, { "content-type": "application/json", ...move.headers });
      return response.end(JSON.stringify(move.body));
    }
    const usage = move.usage ?? TURN;
    // A request with no tools is a harness's own, such as one for a title.
    const call = tools.length > 0 ? callOf(move, tools) : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.reply({ id, model: body.model, call, text: move.say ?? "Noted.", usage }))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
    model.served.turns += 1;
    model.served.input += usage.input;
    model.served.output += usage.output;
    model.served.tokens += usage.input + usage.output;
  };
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  });
}

/**
 * The whole environment for a process that starts harnesses: the pinned programs, a scratch `home`, made-up keys, and
 * the scripted model as the only provider. Pass it in place of the real environment, never on top of it.
 */
export function scriptedEnvironment({ url }, home) {
  for (const folder of [".codex", "tmp"]) mkdirSync(join(home, folder), { recursive: true });
  writeFileSync(
    join(home, ".codex", "config.toml"),
    `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  );
  const opencode = {
    model: "anthropic/claude-sonnet-4-5",
    enabled_providers: ["anthropic"],
    provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: "made-up" } } },
    agent: { title: { disable: true } },
    share: "disabled",
  };
  const quiet = [
    ...["DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"],
    ...["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH"],
    ...["OPENCODE_DISABLE_DEFAULT_PLUGINS", "OPENCODE_DISABLE_LSP_DOWNLOAD"],
  ];
  return {
    ...Object.fromEntries(quiet.map((name) => [name, "1"])),
    HOME: home,
    // Codex makes no helper programs in a home that lies in the temporary folder.
    TMPDIR: join(home, "tmp"),
    PATH: [harnessBin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    SHELL: "/bin/bash",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "made-up",
    CLAUDE_CODE_MAX_RETRIES: "0",
    SCRIPTED_API_KEY: "made-up",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(opencode),
    // OpenCode would install a package of its own into a fresh home.
    npm_config_offline: "true",
  };
}

/** The move with which each provider refuses a request at a usage limit. */
export function usageLimit({ api }, resetsAt) {
  if (api === "/v1/messages")
    return { status: 429, body: { type: "error", error: { type: "rate_limit_error", message: "Slow down." } } };
  const seconds = resetsAt.getTime() / 1000;
  const headers = { "x-codex-primary-used-percent": "100", "x-codex-primary-reset-at": String(seconds) };
  return { status: 429, headers, body: { error: { type: "usage_limit_reached", resets_at: seconds } } };
}
