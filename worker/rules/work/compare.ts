import type { Json } from "../../protocol/common.ts";
import type { Op } from "../../protocol/contract.ts";
import { clip, same } from "../values.ts";

export interface Comparison {
  op?: Op;
  value?: Json;
}

/** Negative, zero or positive for two numbers or two strings. Otherwise NaN, which passes nothing. */
function order(a: Json, b: Json | undefined): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return Number(a > b) - Number(a < b);
  return Number.NaN;
}

const TESTS: Record<Op, (actual: Json, expected: Json | undefined) => boolean> = {
  eq: same,
  ne: (actual, expected) => !same(actual, expected),
  gt: (actual, expected) => order(actual, expected) > 0,
  gte: (actual, expected) => order(actual, expected) >= 0,
  lt: (actual, expected) => order(actual, expected) < 0,
  lte: (actual, expected) => order(actual, expected) <= 0,
  in: (actual, expected) => Array.isArray(expected) && expected.some((item) => same(item, actual)),
  contains: (actual, expected) => {
    if (Array.isArray(actual)) return actual.some((item) => same(item, expected));
    return typeof actual === "string" && typeof expected === "string" && actual.includes(expected);
  },
  exists: () => true,
};

/** A missing value passes no comparison, and null counts as missing. */
export function matches(actual: Json | undefined, { op = "eq", value }: Comparison): boolean {
  return actual !== undefined && actual !== null && TESTS[op](actual, value);
}

export function describeComparison({ op = "eq", value }: Comparison): string {
  return op === "exists" ? op : `${op} ${JSON.stringify(value)}`;
}

export function describeValue(subject: string, actual: Json | undefined, comparison: Comparison): string {
  const found = actual === undefined ? "missing" : clip(JSON.stringify(actual), 200);
  return `${subject} is ${found}; wanted ${clip(describeComparison(comparison), 200)}.`;
}

/** Why no value could ever pass this comparison, if none could. */
export function comparisonFault({ op = "eq", value }: Comparison): string | undefined {
  if (op === "exists") return undefined;
  if (value === undefined || (value === null && op !== "ne")) return `op ${op} needs a value.`;
  if (op === "in" && !Array.isArray(value)) return "op in needs a list.";
  const ordered = op.startsWith("gt") || op.startsWith("lt");
  if (ordered && typeof value !== "number" && typeof value !== "string") return `op ${op} needs a number or a string.`;
  return undefined;
}
