import {
  type Agent,
  type CallModelInputFilter,
  type NonStreamRunOptions,
  type RunConfig,
  type RunContext,
  Runner,
  type run,
  StreamedRunResult,
} from "@openai/agents";
import { type AnyJob, ModelRun, type Price, type Usage } from "./model-run.ts";

export type { Price };

function usageOf({ usage }: RunContext): Usage {
  const cached = usage.inputTokensDetails.reduce((sum, details) => sum + (details.cached_tokens ?? 0), 0);
  return { input: usage.inputTokens, cached, output: usage.outputTokens };
}

/** Feeds a run from a runner's events. Returns a function that books what has been used since it was last called. */
function listen(runner: Runner, modelRun: ModelRun): () => void {
  let seen: { context: RunContext; usage: Usage } | undefined;
  const book = (): void => {
    if (!seen) return;
    const [before, now] = [seen.usage, usageOf(seen.context)];
    seen.usage = now;
    modelRun.used({
      input: now.input - before.input,
      cached: now.cached - before.cached,
      output: now.output - before.output,
    });
  };
  // A run that is resumed brings its earlier usage along, and may begin with a tool.
  const begin = (context: RunContext): void => {
    seen ??= { context, usage: usageOf(context) };
  };
  runner.on("agent_start", begin);
  runner.on("agent_tool_start", begin);
  runner.on("agent_end", book);
  runner.on("agent_tool_end", (_context, _agent, tool, result, { toolCall }) => {
    const input = "arguments" in toolCall ? toolCall.arguments : { ...toolCall, id: undefined, callId: undefined };
    modelRun.called({ tool: tool.name, input, result });
  });
  return book;
}

/**
 * Makes a `run` of OpenAI's Agents SDK that works under a job: the model gets the brief at every turn, its spend is
 * booked as it goes, and a loop or a spent budget ends the run. `config` is a `Runner`'s.
 *
 * @example const { finalOutput } = await withJob(job)(agent, job.brief.title, { maxTurns: 50 });
 */
export function withJob(job: AnyJob, options: { price?: Price; config?: Partial<RunConfig> } = {}): typeof run {
  return (async (agent: Agent, input: string, own: NonStreamRunOptions = {}) => {
    const [runner, modelRun] = [new Runner(options.config), new ModelRun(job, options.price)];
    const book = listen(runner, modelRun);
    const ownFilter = own.callModelInputFilter ?? options.config?.callModelInputFilter;
    const callModelInputFilter: CallModelInputFilter = async (turn) => {
      book();
      const brief = await modelRun.nextTurn();
      const data = (await ownFilter?.(turn)) ?? turn.modelData;
      return { ...data, instructions: [data.instructions, brief].filter(Boolean).join("\n\n") };
    };
    const signal = modelRun.signalWith(own.signal);
    const result: unknown = await runner.run(agent, input, { ...own, callModelInputFilter, signal }).finally(book);
    if (result instanceof StreamedRunResult) result.completed.then(book, book);
    return result;
  }) as unknown as typeof run;
}
