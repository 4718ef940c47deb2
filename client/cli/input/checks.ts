import { op } from "../../../worker/protocol/contract.ts";
import { UserError } from "../../common/user-error.ts";
import { type Fields, parseJson, parseLoose } from "./values.ts";

export const CHECK_FORMS =
  "review[:CRITERIA], command:COMMAND, a URL, fact:KEY OP VALUE, state:KEY OP VALUE, output:SCHEMA, or a check as JSON";

const COMPARISON = new RegExp(`^(\\S+)\\s+(${op.options.join("|")})(?:\\s+(.+))?$`, "s");

function parseComparison(text: string): Fields {
  const [, key, operator, value] = COMPARISON.exec(text) ?? [];
  if (key === undefined || (value === undefined) !== (operator === "exists")) {
    throw new UserError(`write KEY OP VALUE or KEY exists, not "${text}". OP is one of ${op.options.join(", ")}.`);
  }
  return { key, op: operator, value: value === undefined ? undefined : parseLoose(value) };
}

/** A check in its short form, such as `command:npm test` or `fact:orders/1182 eq CONFIRMED`. */
export function parseCheck(text: string): unknown {
  if (text.startsWith("{")) return parseJson(text);
  if (/^https?:\/\//.test(text)) return { kind: "http", url: text };
  const [, kind, rest = ""] = /^(\w+)(?::\s*(.*))?$/s.exec(text.trim()) ?? [];
  switch (kind) {
    case "review":
      return { kind, criteria: rest || undefined };
    case "command":
      return { kind, run: rest };
    case "http":
      return { kind, url: rest };
    case "output":
      return { kind, schema: parseJson(rest) };
    case "fact":
    case "state":
      return { kind, ...parseComparison(rest) };
    default:
      throw new UserError(`"${text}" is not a check. Write ${CHECK_FORMS}.`);
  }
}
