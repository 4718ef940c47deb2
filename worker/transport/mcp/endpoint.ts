import {
  createMcpHandler,
  isLegacyRequest,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { identify } from "../../dispatch.ts";
import type { Role } from "../../protocol/agents.ts";
import { type Problem, problemDocument } from "../../protocol/problems.ts";
import { refuse } from "../../rules/refusal.ts";
import { readJson } from "../input.ts";
import { problemResponse } from "../problems.ts";
import { callTool, type Exchange } from "./call.ts";
import { instructionsFor } from "./instructions.ts";
import { toolsFor } from "./offered.ts";

const IDENTITY = { name: "muster", version: "1" };

/** Refuses a request that another site's page made. */
export function expectOwnOrigin(request: Request): void {
  const origin = request.headers.get("origin");
  if (origin !== null && origin !== new URL(request.url).origin)
    refuse("forbidden", "Pages of other origins may not call /mcp.", { hint: "Call the API under /v1 instead." });
}

/** A 2025 client gets plain JSON too: the SDK's default for it is an event stream, which costs more CPU. */
export async function answer(server: Server, request: Request, parsedBody: unknown): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody))) {
    // A Worker has no news to push, so it holds no stream open.
    const handler = createMcpHandler(() => server, { legacy: "reject", maxSubscriptions: 0 });
    return handler.fetch(request, { parsedBody });
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody }).finally(() => server.close());
}

/** The low-level server, since the high-level one would convert every tool's schema for each request. */
export function newServer(role?: Role): Server {
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, instructions: role && instructionsFor(role) });
  if (role) server.setRequestHandler("tools/list", () => ({ tools: toolsFor(role) }));
  return server;
}

/** A tool's own first read authenticates it, so a call costs no more round trips than it does on the API. */
async function answerToolCall(exchange: Exchange, request: Request, message: unknown): Promise<Response> {
  const server = newServer();
  let unknownToken = false;
  server.setRequestHandler("tools/call", async ({ params }) => {
    const result = await callTool(exchange, params.name, params.arguments);
    unknownToken = result.isError === true && (result.structuredContent as Problem).code === "unauthenticated";
    return result;
  });
  const response = await answer(server, request, message);
  return unknownToken ? refuse("unauthenticated", "The token is unknown or revoked.") : response;
}

/** Serves one MCP request, of revision 2026-07-28 or of 2025. Nothing is kept between requests. */
export async function serveMcp(exchange: Exchange, request: Request): Promise<Response> {
  if (request.method !== "POST") {
    const response = problemResponse({ ...problemDocument("invalid", "/mcp takes only POST."), status: 405 });
    response.headers.set("allow", "POST");
    return response;
  }
  const message = await readJson(request);
  // The calls of a batch would share one invocation's queries and CPU.
  if (Array.isArray(message)) refuse("invalid", "Send one JSON-RPC message in each request.", { field: "body" });
  if ((message as { method?: unknown } | null)?.method === "tools/call")
    return answerToolCall(exchange, request, message);
  const role = await identify(exchange.services, exchange.limiter, exchange.credential);
  return answer(newServer(role), request, message);
}
