import * as z from "zod";
import { parseLine } from "./fields.ts";
import type { Wire } from "./harness.ts";

const METHOD_NOT_FOUND = -32601;

// Codex leaves out the `jsonrpc` field, so libraries refuse its messages.
const message = z.object({
  id: z.union([z.number(), z.string()]).nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string().catch("an error"), data: z.unknown().optional() }).nullish(),
});

/** Takes what the peer sends unasked. For a request, it returns the answer, or undefined if it knows none. */
export type RpcHandler = (method: string, params: unknown) => unknown;

/** JSON-RPC with one message on each line, which Codex and ACP agents speak. */
export class JsonRpc {
  readonly #wire: Wire;
  readonly #handle: RpcHandler;
  readonly #waiting = new Map<unknown, PromiseWithResolvers<unknown>>();
  #lastId = 0;

  constructor(wire: Wire, handle: RpcHandler) {
    this.#wire = wire;
    this.#handle = handle;
  }

  request(method: string, params: object): Promise<unknown> {
    const reply = Promise.withResolvers<unknown>();
    this.#lastId += 1;
    this.#waiting.set(this.#lastId, reply);
    if (!this.#send({ id: this.#lastId, method, params })) reply.reject(new Error("Its input is closed."));
    return reply.promise;
  }

  notify(method: string, params?: object): void {
    this.#send({ method, params });
  }

  read(line: string): void {
    const { id, method, params, result, error } = message.safeParse(parseLine(line)).data ?? {};
    if (method === undefined) {
      const reply = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) reply?.reject(new Error([error.message, JSON.stringify(error.data)].filter(Boolean).join(" ")));
      else reply?.resolve(result);
      return;
    }
    const answer = this.#handle(method, params);
    if (id === undefined || id === null) return;
    // A request that got no answer would hold the run up for ever.
    const unknown = { code: METHOD_NOT_FOUND, message: `Nobody is here to answer ${method}.` };
    this.#send(answer === undefined ? { id, error: unknown } : { id, result: answer });
  }

  #send(fields: object): boolean {
    return this.#wire.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
  }
}
