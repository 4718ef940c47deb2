import { InMemoryTransport, type JSONRPCMessage } from "@modelcontextprotocol/server";
import { callTool, type Exchange } from "./call.ts";
import { answer, newServer } from "./endpoint.ts";

const MODERN = "2026-07-28";
const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientInfo": { name: "rehearsal", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** Start-up can make no body, and a notification is answered with none. */
async function notifyOverHttp(revision: string): Promise<void> {
  const method = "notifications/cancelled";
  const params = { requestId: 1, ...(revision === MODERN && { _meta: ENVELOPE }) };
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": revision,
    "mcp-method": method,
  };
  const request = new Request("https://board.invalid/mcp", { method: "POST", headers });
  await answer(newServer(), request, { jsonrpc: "2.0", method, params });
}

/** Lists a worker's tools, calls one, and goes through each revision's transport. */
export async function rehearseMcp(exchange: Exchange, name: string, input: Record<string, unknown>): Promise<void> {
  const server = newServer("worker");
  server.setRequestHandler("tools/call", ({ params }) => callTool(exchange, params.name, params.arguments));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const ask = async (method: string, params: Record<string, unknown>): Promise<void> => {
    const reply = await new Promise<JSONRPCMessage>((resolve) => {
      near.onmessage = resolve;
      near.send({ jsonrpc: "2.0", id: 1, method, params });
    });
    if (!("result" in reply) || reply.result.isError) throw new Error(`The rehearsal of ${method} failed.`);
  };
  await ask("tools/list", {});
  await ask("tools/call", { name, arguments: input });
  await server.close();
  for (const revision of [MODERN, "2025-11-25"]) await notifyOverHttp(revision);
}
