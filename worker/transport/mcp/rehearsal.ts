import { InMemoryTransport, isLegacyRequest, type JSONRPCMessage } from "@modelcontextprotocol/server";
import { callTool, type Exchange } from "./call.ts";
import { newServer } from "./endpoint.ts";

const REVISION = "2026-07-28";
const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": REVISION,
  "io.modelcontextprotocol/clientInfo": { name: "rehearsal", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** Lists the tools and calls one, as far as that goes without the body of a request, which start-up cannot make. */
export async function rehearseMcp(exchange: Exchange, name: string, input: Record<string, unknown>): Promise<void> {
  const server = newServer("worker");
  server.setRequestHandler("tools/call", ({ params }) => callTool(exchange, params.name, params.arguments));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  for (const [method, params] of [
    ["tools/list", {}],
    ["tools/call", { name, arguments: input }],
  ] as const) {
    const message = { jsonrpc: "2.0", id: 1, method, params } as const;
    const headers = { "content-type": "application/json", "mcp-protocol-version": REVISION, "mcp-method": method };
    const request = new Request("https://board.invalid/mcp", { method: "POST", headers });
    await isLegacyRequest(request, { ...message, params: { ...params, _meta: ENVELOPE } });
    const reply = await new Promise<JSONRPCMessage>((resolve) => {
      near.onmessage = resolve;
      near.send(message);
    });
    if (!("result" in reply) || reply.result.isError) throw new Error(`The rehearsal of ${method} failed.`);
  }
  await server.close();
}
