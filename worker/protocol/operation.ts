import type * as z from "zod";
import type { Role } from "./agents.ts";

/** One row of the table of operations. Routes, OpenAPI, the SDK, the CLI and MCP are derived from it. */
export interface Operation {
  method: "GET" | "POST" | "PUT" | "PATCH";
  /** `{name}` takes that field of the input. The other fields go in the query of a GET, or else the body. */
  path: string;
  summary: string;
  roles: readonly Role[];
  /** Which of `roles` get it as an MCP tool: all by default, and none when false. Each tool costs a model context. */
  mcp?: readonly Role[] | false;
  /** Replaces the usual limit on the size of a body. */
  bodyBytes?: number;
  /** The reply's `text` is sent bare, with this content type, unless the caller asks for JSON. */
  textType?: string;
  input: z.ZodObject;
  output: z.ZodType;
}

export const OPERATORS: readonly Role[] = ["operator"];
export const DECIDERS: readonly Role[] = ["coordinator", "operator"];
export const WORKERS: readonly Role[] = ["worker"];
export const ACTORS: readonly Role[] = ["worker", "verifier", ...DECIDERS];
export const READERS: readonly Role[] = [...ACTORS, "observer"];
/** Those who look at the whole board, not at one task. */
export const OVERSEERS: readonly Role[] = [...DECIDERS, "observer"];

export function pathFields(operation: Pick<Operation, "path">): string[] {
  return [...operation.path.matchAll(/\{(\w+)\}/g)].map((match) => match[1] as string);
}
