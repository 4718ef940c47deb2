import type { Spend } from "../../worker/protocol/contract.ts";
import type { Ending, Harness } from "./harness.ts";
import { HarnessRun, type HarnessRunOptions } from "./run.ts";

const PROMPT = "This is a test of the connection. Use no tool, and answer with the one word: ready";
const PROBE_SECONDS = 120;

/**
 * Finds out whether a harness starts, is signed in and reaches its model, at the cost of one short turn.
 * A plain command may do anything with a prompt, so it is not started, and passes.
 */
export async function probeHarness(
  harness: Harness,
  where: Pick<HarnessRunOptions, "cwd" | "env" | "log" | "signal" | "confine">,
): Promise<{ ending: Ending; spent: Required<Spend> }> {
  const spent = { tokens: 0, usd: 0 };
  const answered: Ending = { kind: "finished", text: "" };
  if (!harness.speaksProtocol) return { ending: answered, spent };
  let called = false;
  const run: HarnessRun = new HarnessRun(harness, {
    ...where,
    prompt: PROMPT,
    timeoutSeconds: PROBE_SECONDS,
    lingerSeconds: 1,
    onEvent(event) {
      if (event.type === "spend")
        Object.assign(spent, {
          tokens: spent.tokens + (event.spent.tokens ?? 0),
          usd: spent.usd + (event.spent.usd ?? 0),
        });
      // A tool call is an answer too, and the probe has no brakes.
      called ||= event.type === "call";
      if (called) run.interrupt();
    },
  });
  const ending = await run.done;
  return { ending: called ? answered : ending, spent };
}
