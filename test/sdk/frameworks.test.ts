import { Agent, tool as agentTool, setTracingDisabled, Usage } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents-core/testing";
import { APICallError, generateText, isStepCount, simulateReadableStream, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as z from "zod";
import { withJob as withAiJob } from "../../client/sdk/frameworks/ai.ts";
import { withJob as withAgentsJob } from "../../client/sdk/frameworks/openai-agents.ts";
import { startCli } from "../support/cli.ts";

setTracingDisabled(true);

let cli;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.stop());

// Each turn is 900 tokens in and 100 out, which at this price is a cent.
const price = { input: 10, output: 10 };
const parameters = z.object({ query: z.string() });

/** Each takes `turn(instructions)`, which gives the next query to search for, or nothing for the final answer. */
const vercel = (generate) => async (job, turn) => {
  const usage = { inputTokens: { total: 900 }, outputTokens: { total: 100 } };
  const reply = ({ prompt }) => {
    const query = turn(prompt.flatMap(({ role, content }) => (role === "system" ? content : [])).join("\n"));
    const call = {
      type: "tool-call",
      toolCallId: crypto.randomUUID(),
      toolName: "search",
      input: JSON.stringify({ query }),
    };
    return { call: query && call, finishReason: { unified: query ? "tool-calls" : "stop" } };
  };
  const model = new MockLanguageModelV4({
    doGenerate: async (request) => {
      const { call, finishReason } = reply(request);
      return { content: [call || { type: "text", text: "Found." }], finishReason, usage, warnings: [] };
    },
    doStream: async (request) => {
      const { call, finishReason } = reply(request);
      const text = ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "1", delta: "Found." }));
      const chunks = [...(call ? [call] : text), { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
  const tools = { search: tool({ inputSchema: parameters, execute: () => "Nothing." }) };
  const settings = { model, tools, instructions: "Be kind.", prompt: "Go.", stopWhen: isStepCount(99), maxRetries: 0 };
  return (await withAiJob(job, generate, { price })({ ...settings, onError: () => {} })).text;
};

const openai = (stream) => async (job, turn) => {
  const respond = ({ request }) => {
    const query = turn(request.systemInstructions);
    const item = query
      ? functionCall("search", { query }, { callId: crypto.randomUUID() })
      : assistantMessage("Found.");
    return {
      output: [item],
      usage: new Usage({ requests: 1, inputTokens: 900, outputTokens: 100, totalTokens: 1000 }),
    };
  };
  const model = new ScriptedModel(Array.from({ length: 99 }, () => modelResponder(respond)));
  const tools = [agentTool({ name: "search", description: "", parameters, execute: () => "Nothing." })];
  const agent = new Agent({ name: "finder", instructions: "Be kind.", model, tools });
  const run = withAgentsJob(job, { price, config: { tracingDisabled: true } });
  const result = await run(agent, "Go.", { maxTurns: 99, stream });
  await result.completed;
  return result.finalOutput;
};

describe.each([
  ["generateText", vercel(generateText)],
  ["streamText", vercel(streamText)],
  ["OpenAI's run", openai(false)],
  ["OpenAI's streamed run", openai(true)],
])("%s under a job", (_, loop) => {
  async function work(fields, query) {
    const label = crypto.randomUUID();
    const { task } = await cli.admin.propose({
      title: label,
      labels: [label],
      constraints: ["Cite sources."],
      ...fields,
    });
    const { client } = await cli.agent(label, "worker");
    const [turns, errors] = [[], []];
    const handler = (job) => loop(job, (instructions) => query(turns.push(instructions)));
    await client.work(handler, { labels: [label], exitWhenIdle: true, onError: (error) => errors.push(error) });
    return { turns, errors, task: (await cli.admin.getTask({ id: task.id })).task };
  }

  test("gets the brief once in every turn, and its work and whole spend reach the board", async () => {
    const { turns, errors, task } = await work({}, (n) => n < 9 && `query ${n}`);
    expect(errors).toEqual([]);
    expect(turns.map((text) => text.match(/Be kind|Cite sources/g))).toEqual(
      Array(9).fill(["Be kind", "Cite sources"]),
    );
    expect(task).toMatchObject({ verification: { summary: "Found." }, spent: { tokens: 9_000, usd: 0.09 } });
  });

  test.each([{ tokens: 4_500 }, { usd: 0.045 }])("is stopped in the turn that passes %o", async (budget) => {
    const { turns, task } = await work({ budget }, (n) => `query ${n}`);
    expect(turns).toHaveLength(5);
    expect(task).toMatchObject({ escalation: { reason: "budget" }, spent: { tokens: 5_000 } });
  });

  test("is warned of a loop, restarted and escalated", async () => {
    const { turns, errors, task } = await work({}, () => "tides");
    expect([turns.length, errors]).toEqual([21, []]);
    expect(turns[4]).toContain("More repeats will end this run");
    expect(turns[7]).toContain("Your last run was ended");
    expect(task).toMatchObject({
      escalation: { reason: "noop_streak" },
      verification: null,
      spent: { tokens: 21_000 },
    });
  });

  test("loses no attempt to an overloaded provider", async () => {
    const overloaded = new APICallError({
      message: "Overloaded",
      url: "",
      statusCode: 529,
      responseHeaders: { "retry-after": "600" },
    });
    const { task } = await work({}, (n) => {
      if (n === 2) throw overloaded;
      return "tides";
    });
    expect(task).toMatchObject({ status: "queued", spent: { attempts: 0, tokens: 1_000 } });
  });
});
