import type { generateText, Instructions, StepResult, streamText, ToolSet } from "ai";
import type { ToolCall } from "../repeats.ts";
import { type AnyJob, ModelRun, type Price } from "./model-run.ts";

export type { Price };

type Settings = Parameters<typeof generateText<ToolSet>>[0] & Pick<Parameters<typeof streamText>[0], "onError">;

function callsOf({ content }: StepResult<ToolSet>): ToolCall[] {
  return content.flatMap((part): ToolCall[] => {
    if (part.type === "tool-result") return [{ tool: part.toolName, input: part.input, result: part.output }];
    return part.type === "tool-error" ? [{ tool: part.toolName, input: part.input, result: part.error }] : [];
  });
}

function followedBy(instructions: Instructions | undefined, content: string): Instructions {
  if (typeof instructions === "object") return [instructions, { role: "system" as const, content }].flat();
  return instructions ? `${instructions}\n\n${content}` : content;
}

function underJob(run: ModelRun, settings: Settings): Settings {
  let own: Instructions | undefined;
  return {
    ...settings,
    abortSignal: run.signalWith(settings.abortSignal),
    onError: (event) => {
      run.failed(event.error);
      return settings.onError?.(event);
    },
    onStepEnd: async (step) => {
      const { inputTokens = 0, outputTokens = 0, inputTokenDetails } = step.usage;
      run.used({ input: inputTokens, cached: inputTokenDetails.cacheReadTokens ?? 0, output: outputTokens });
      for (const call of callsOf(step)) run.called(call);
      await (settings.onStepEnd ?? settings.onStepFinish)?.(step);
    },
    prepareStep: async (turn) => {
      const brief = await run.nextTurn();
      // Instructions carry forward from step to step, so the caller's own are kept apart from the brief.
      own ??= turn.initialInstructions;
      const prepared = await settings.prepareStep?.({ ...turn, instructions: own });
      own = prepared?.instructions ?? prepared?.system ?? own;
      return { ...prepared, instructions: followedBy(own, brief) };
    },
  };
}

/**
 * Puts `generateText` or `streamText` of Vercel's AI SDK under a job: the model gets the brief at every turn, its spend
 * is booked as it goes, and a loop or a spent budget ends the run.
 *
 * @example const { text } = await withJob(job, generateText)({ model, tools, prompt, stopWhen: isStepCount(50) });
 */
export function withJob<Generate extends typeof generateText | typeof streamText>(
  job: AnyJob,
  generate: Generate,
  options: { price?: Price } = {},
): Generate {
  const call = generate as (settings: Settings) => unknown;
  return ((settings: Settings) => call(underJob(new ModelRun(job, options.price), settings))) as Generate;
}
