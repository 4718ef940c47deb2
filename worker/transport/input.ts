import * as z from "zod";
import { expectNoLongInteger } from "../protocol/integers.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Operation } from "../protocol/operation.ts";
import { refuse, refuseField } from "../rules/refusal.ts";
import { own } from "../rules/values.ts";
import { readAtMost } from "../runtime/read-at-most.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

export function bearerToken(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
}

/** A path or query value, as the type that its field wants. What does not fit is left for validation to name. */
function coerce(operation: Operation, field: string, text: string): unknown {
  const declared = own(operation.input.shape, field);
  const schema = declared instanceof z.ZodOptional ? declared.unwrap() : declared;
  if (schema instanceof z.ZodNumber && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (schema instanceof z.ZodBoolean && (text === "true" || text === "false")) return text === "true";
  return text;
}

/** HTTP holds a body to the length that it declares, so only one that declares none is counted as it comes. */
async function readBody(request: Request, maxBytes: number): Promise<Uint8Array | ArrayBuffer | undefined> {
  const declared = request.headers.get("content-length");
  if (declared === null) return readAtMost(request.body, maxBytes);
  return Number(declared) > maxBytes ? undefined : request.arrayBuffer();
}

/** The request's JSON body; an empty one reads as `{}`. */
export async function readJson(request: Request, maxBytes: number = LIMITS.bodyBytes): Promise<unknown> {
  const bytes = await readBody(request, maxBytes);
  if (!bytes) refuse("too_large", `A body may hold ${maxBytes / 2 ** 20} MB.`, { field: "body" });
  try {
    const text = utf8.decode(bytes);
    expectNoLongInteger(text);
    return text === "" ? {} : JSON.parse(text);
  } catch (error) {
    const detail = error instanceof RangeError ? `${error.message}.` : "The body is not JSON in UTF-8.";
    refuse("invalid", detail, { field: "body" });
  }
}

function takesList(operation: Operation, field: string): boolean {
  const schema: unknown = own(operation.input.shape, field);
  const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  return inner instanceof z.ZodUnion && inner.options.some((option) => option instanceof z.ZodArray);
}

function readQuery(operation: Operation, query: URLSearchParams): Record<string, unknown> {
  return Object.fromEntries(
    [...query].map(([field, text]) => {
      if (operation.method !== "GET") refuseField("invalid", field, "send it in the body, not in the query.");
      if (takesList(operation, field)) return [field, query.getAll(field).flatMap((list) => list.split(","))];
      if (query.getAll(field).length > 1) refuseField("invalid", field, "given more than once.");
      return [field, coerce(operation, field, text)];
    }),
  );
}

/** Gathers an operation's input from the path, the query and the body. */
export async function gatherInput(
  operation: Operation,
  request: Request,
  params: Record<string, string>,
): Promise<unknown> {
  const query = request.url.includes("?") ? readQuery(operation, new URL(request.url).searchParams) : {};
  const sent = operation.method === "GET" ? query : await readJson(request, operation.bodyBytes);
  if (typeof sent !== "object" || sent === null || Array.isArray(sent)) return sent;
  const path = Object.entries(params).map(([field, text]) => {
    if (Object.hasOwn(sent, field)) refuseField("invalid", field, "it belongs in the path.");
    return [field, coerce(operation, field, text)];
  });
  return { ...sent, ...Object.fromEntries(path) };
}
