import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { execute, identify } from "../../dispatch.ts";
import { refuseField } from "../../rules/refusal.ts";
import type { Services } from "../../runtime/environment.ts";
import type { RateLimiter } from "../../runtime/rate-limit.ts";
import type { Credential } from "../../store/session.ts";
import { problemOf } from "../problems.ts";
import { KEY_ARGUMENT } from "./key-argument.ts";
import { isTool, toolsFor } from "./offered.ts";
import { toolError, toolResult } from "./results.ts";

/** One HTTP request to /mcp. */
export interface Exchange {
  services: Services;
  limiter: RateLimiter;
  credential: Credential;
  signal?: AbortSignal;
}

/** Runs a tool. A refusal becomes a result that the model reads, not a protocol error that it may never see. */
export async function callTool(
  { services, limiter, credential, signal }: Exchange,
  name: string,
  { [KEY_ARGUMENT]: key, ...input }: Record<string, unknown> = {},
): Promise<CallToolResult> {
  try {
    if (!isTool(name)) {
      const yours = toolsFor(await identify(services, limiter, credential)).map((tool) => tool.name);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no such tool. Yours are ${yours.join(", ")}.`);
    }
    let replayed = false;
    const reply = await execute(services, limiter, {
      name,
      credential,
      signal,
      idempotencyKey: typeof key === "string" ? key : undefined,
      input: () =>
        key === undefined || typeof key === "string" ? input : refuseField("invalid", KEY_ARGUMENT, "use a string."),
      onReplay: () => {
        replayed = true;
      },
    });
    return toolResult(name, reply, replayed);
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return toolError(problemOf(error, `tools/call ${name.slice(0, 100)}`));
  }
}
