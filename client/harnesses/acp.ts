import { homedir } from "node:os";
import { basename, join } from "node:path";
import type {
  InitializeResponse,
  NewSessionResponse,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionNotification,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import { asText, count, dollars, words as optionalWords } from "./fields.ts";
import type { Conversation, Emit, Ending, Harness, RunRequest, Wire } from "./harness.ts";
import { JsonRpc } from "./json-rpc.ts";
import { failure, success } from "./limits.ts";
import { Meter } from "./meter.ts";
import { priceOf } from "./prices.ts";

const promptReply = z.object({
  stopReason: optionalWords,
  usage: z.object({ inputTokens: count, outputTokens: count, totalTokens: count }).nullish().catch(undefined),
});

const savedAs = z.tuple([z.string(), z.number()]);

/** Reads an agent's `session/update` notifications, which bring messages and calls in pieces. */
class AcpStream {
  lastMessage = "";
  /** The conversation's cost so far in dollars, if the agent has said. */
  usd: number | undefined;
  readonly #emit: Emit;
  readonly #calls = new Map<string, ToolCallUpdate & { tool: string; announced: boolean }>();
  #message = "";

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  read({ update }: SessionNotification): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.#message += update.content.text;
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") this.#call(update);
    if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD")
      this.usd = dollars.parse(update.cost.amount);
  }

  endMessage(): void {
    if (!this.#message) return;
    this.#emit({ type: "text", text: this.#message });
    [this.lastMessage, this.#message] = [this.#message, ""];
  }

  #call(update: ToolCallUpdate): void {
    this.endMessage();
    const id = update.toolCallId;
    const known = this.#calls.get(id) ?? { tool: update.title ?? update.kind ?? "tool", announced: false };
    const call = { ...known, ...update };
    // While a call is pending, its input may still be arriving.
    const announced = call.status !== undefined && call.status !== "pending";
    if (announced && !known.announced)
      this.#emit({ type: "call", id, tool: call.tool, input: call.rawInput ?? call.title });
    this.#calls.set(id, { ...call, announced });
    if (call.status !== "completed" && call.status !== "failed") return;
    this.#calls.delete(id);
    const parts = call.content?.map((part) =>
      part.type === "content" && part.content.type === "text" ? part.content.text : asText(part),
    );
    this.#emit({
      type: "result",
      id,
      text: parts?.join("\n") || asText(call.rawOutput),
      error: call.status === "failed",
    });
  }
}

/** Nobody is there to ask. An edit of a file outside the checkout is refused, and the rest is allowed. */
function permit({ toolCall, options }: RequestPermissionRequest, cwd: string, emit: Emit): RequestPermissionResponse {
  const writes = ["edit", "delete", "move"].includes(toolCall.kind ?? "");
  const refused = writes && toolCall.locations?.some(({ path }) => !join(path, "/").startsWith(join(cwd, "/")));
  if (refused) emit({ type: "denied", id: toolCall.toolCallId, tool: toolCall.title ?? "edit" });
  // An "always" would be saved in the operator's own settings.
  const option = options.find(({ kind }) => kind === (refused ? "reject_once" : "allow_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

function endingOf(stopReason: string | undefined, text: string): Ending {
  if (stopReason === "end_turn") return success(text);
  if (stopReason === "cancelled") return failure("its turn was cancelled", text);
  return {
    kind: "capped",
    text,
    detail: `it stopped for ${stopReason}`,
    resumable: stopReason === "max_turn_requests",
  };
}

function converse(model: string | undefined, { prompt, cwd, resume }: RunRequest, wire: Wire): Conversation {
  const { emit } = wire;
  const stream = new AcpStream(emit);
  const meter = new Meter(emit);
  const rpc = new JsonRpc(wire, (method, params) => {
    if (method === "session/request_permission") return permit(params as RequestPermissionRequest, cwd, emit);
    // An agent that loads a conversation first plays all of it back.
    if (method !== "session/update" || sessionId === undefined) return undefined;
    const known = stream.usd;
    stream.read(params as SessionNotification);
    if (stream.usd === known) return undefined;
    if (prompts > 0) announce();
    meter.reach({ usd: ownUsd() });
    return undefined;
  });
  const fail = (error: Error): void => emit({ type: "ending", ending: failure(error.message, stream.lastMessage) });
  const used = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  let sessionId: string | undefined;
  let prompts = 0;
  // An agent gives the cost of the whole conversation, so its name also holds what the earlier runs were charged.
  const [earlierId, earlierUsd = 0] = resume ? savedAs.parse(JSON.parse(resume)) : [];
  let usdBefore = 0;
  const announce = (): void =>
    emit({ type: "started", conversation: JSON.stringify([sessionId, stream.usd ?? usdBefore]) });
  const ownUsd = (): number | undefined =>
    stream.usd && (stream.usd >= usdBefore ? stream.usd - usdBefore : stream.usd);

  const say = async (text: string): Promise<void> => {
    prompts += 1;
    const reply = promptReply.parse(
      await rpc.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
    );
    prompts -= 1;
    // Prompts that were open together end together, and each gives the same usage.
    if (prompts > 0) return;
    stream.endMessage();
    emit({ type: "ending", ending: endingOf(reply.stopReason, stream.lastMessage) });
    if (!reply.usage) return;
    const { inputTokens, outputTokens, totalTokens } = reply.usage;
    used.input += Math.max(inputTokens, totalTokens - outputTokens);
    used.output += outputTokens;
    meter.reach({ tokens: used.input + used.output, usd: ownUsd() ?? priceOf(used, model, emit) });
  };
  const begin = async (): Promise<void> => {
    const { agentInfo, agentCapabilities: can } = (await rpc.request("initialize", {
      protocolVersion: 1,
      clientCapabilities: {},
    })) as InitializeResponse;
    const reopen =
      earlierId && (can?.sessionCapabilities?.resume ? "session/resume" : can?.loadSession && "session/load");
    const earlier = reopen ? { sessionId: earlierId } : {};
    const opened = await rpc.request(reopen || "session/new", { ...earlier, cwd, mcpServers: [] });
    const session = { ...earlier, ...(opened as object) } as NewSessionResponse;
    usdBefore = reopen ? earlierUsd : 0;
    if (model) {
      const configId = session.configOptions?.find(({ category }) => category === "model")?.id;
      if (!configId) throw new Error(`${agentInfo?.name ?? "The agent"} offers no choice of model.`);
      await rpc.request("session/set_config_option", { sessionId: session.sessionId, configId, value: model });
    }
    sessionId = session.sessionId;
    announce();
    await say(prompt);
  };
  begin().catch(fail);

  return {
    read: (line) => rpc.read(line),
    async steer(text) {
      if (prompts === 0) return false;
      // An agent may refuse a second prompt while it works on the first, which then goes on.
      say(text).catch(() => {
        prompts -= 1;
      });
      return true;
    },
    interrupt: () => rpc.notify("session/cancel", { sessionId }),
  };
}

/** Any agent that speaks the Agent Client Protocol, started by `words`. */
export function acp(words: string[], model?: string): Harness {
  const program = basename(words[0] ?? "");
  return {
    name: program,
    words,
    speaksProtocol: true,
    // The protocol does not say, so these are the usual places of a program of this name.
    writes: ({ HOME = homedir(), XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_STATE_HOME, XDG_CACHE_HOME }) => [
      join(HOME, `.${program}`),
      join(XDG_CONFIG_HOME || join(HOME, ".config"), program),
      join(XDG_DATA_HOME || join(HOME, ".local", "share"), program),
      join(XDG_STATE_HOME || join(HOME, ".local", "state"), program),
      join(XDG_CACHE_HOME || join(HOME, ".cache"), program),
    ],
    command: () => words,
    converse: (request, wire) => converse(model, request, wire),
  };
}
