import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { INEXACT, isInexactInteger } from "../protocol/integers.ts";
import { LIMITS } from "../protocol/limits.ts";
import { refuse, refuseField } from "../rules/refusal.ts";
import { withoutAbsentFields } from "./nulls.ts";

type Issue = z.core.$ZodIssue;

/** Refuses JSON that could not be stored and read back as it was sent. */
function expectStorable(value: unknown, path: string[]): void {
  const fault = (code: "invalid" | "over_limit", detail: string): never =>
    refuseField(code, path.join(".").slice(0, 200).toWellFormed() || "body", detail);
  if (typeof value === "number" && !Number.isFinite(value)) fault("invalid", "the number is too large.");
  // A fact's version is only compared, and rounding keeps the order of a clock in nanoseconds.
  if (isInexactInteger(value) && path.join() !== "version") fault("invalid", `${INEXACT}.`);
  if (typeof value === "string" && !value.isWellFormed()) fault("invalid", "the text holds half of a surrogate pair.");
  if (typeof value !== "object" || value === null) return;
  if (path.length >= LIMITS.jsonDepth) fault("over_limit", `JSON may be ${LIMITS.jsonDepth} levels deep.`);
  for (const [key, item] of Object.entries(value)) {
    if (key === "__proto__" || !key.isWellFormed())
      fault("invalid", "a key is __proto__, or holds half of a surrogate pair.");
    path.push(key);
    expectStorable(item, path);
    path.pop();
  }
}

/** The field names that the schema allows at `path`, across the options of any union on the way. */
function knownFields(schema: unknown, path: PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return knownFields(schema.unwrap(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => knownFields(option, path));
  if (schema instanceof z.ZodArray) return knownFields(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return [];
  return path.length === 0 ? Object.keys(schema.shape) : knownFields(schema.shape[path[0] as string], path.slice(1));
}

/** Of a union's complaints, those of the option that has the right type. */
function narrow(issue: Issue): Issue {
  if (issue.code !== "invalid_union") return issue;
  const inner = issue.errors.flat().find(({ code, path }) => code !== "invalid_type" || path.length > 0);
  return inner ? narrow({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

const KINDS: Record<string, string> = {
  string: "a string",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** What to send instead, where the library's message would only say what is wrong. */
function inWords(issue: Issue): string {
  if (issue.code === "invalid_type") {
    if (issue.message.endsWith("received undefined")) return "required";
    const kind = KINDS[issue.expected];
    if (kind) return `use ${kind}${issue.message.endsWith("received null") ? ", not null" : ""}`;
  }
  if (issue.code === "too_big" && issue.origin === "number")
    return `use a number ${issue.inclusive ? "of at most" : "below"} ${issue.maximum}`;
  if (issue.code === "too_small" && issue.origin === "number")
    return `use a number ${issue.inclusive ? "of at least" : "above"} ${issue.minimum}`;
  if (issue.code === "invalid_format" && issue.format === "datetime")
    return "use an ISO 8601 time with seconds and a zone, such as 2027-01-04T09:00:00Z";
  return issue.message;
}

function refuseIssue(schema: z.ZodType, issue: Issue): never {
  const at = (...path: PropertyKey[]): string => path.join(".").slice(0, 200).toWellFormed();
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0] as string;
    const known = knownFields(schema, issue.path).filter((name) => name !== key);
    const nearest = known.length > 0 ? ` The nearest known one is ${closest(key.slice(0, 100), known)}.` : "";
    refuseField("invalid", at(...issue.path, key), `unknown field.${nearest}`);
  }
  if (issue.path.length === 0) refuse("invalid", "The body must be a JSON object.", { field: "body" });
  if (issue.code === "too_big" && (issue.origin === "string" || issue.origin === "array")) {
    refuseField(
      "over_limit",
      at(...issue.path),
      `at most ${issue.maximum} ${issue.origin === "string" ? "characters" : "items"}.`,
    );
  }
  refuseField("invalid", at(...issue.path), `${inWords(issue)}.`);
}

export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  expectStorable(input, []);
  const asSent = schema.safeParse(input);
  const parsed = asSent.success ? asSent : schema.safeParse(withoutAbsentFields(schema, input));
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(narrow);
  // A mistyped name explains the missing field that it causes.
  refuseIssue(schema, issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue));
}
