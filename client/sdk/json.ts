import type { Json } from "../../worker/protocol/common.ts";

function faultOf(value: unknown): string | undefined {
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (["bigint", "function", "symbol"].includes(typeof value)) return `a ${typeof value}`;
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return type === "Object" ? undefined : `a ${type}`;
}

/** The value as the board will store it. It throws where `JSON.stringify` would lose a part without a word. */
export function toJson(value: unknown, name: string): Json {
  const text = JSON.stringify(value, (key, part) => {
    const fault = faultOf(part);
    if (fault) throw new TypeError(`The ${name} is not JSON: ${key ? `"${key}"` : "it"} is ${fault}.`);
    return part;
  });
  return JSON.parse(text ?? "null");
}
