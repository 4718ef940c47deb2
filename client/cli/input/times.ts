import * as z from "zod";
import { DURATION_FORMS, parseSeconds } from "../../common/durations.ts";
import { PAST_FORMS, parsePast, parseTime, TIME_FORMS } from "../../common/times.ts";
import { UserError } from "../../common/user-error.ts";
import { isFields } from "./values.ts";

function refuse(text: string, kind: string, forms: string, at: string): never {
  throw new UserError(`${at && `${at}: `}"${text}" is not a ${kind}. Use ${forms}.`);
}

export function timeValue(text: string, at = ""): string {
  return parseTime(text)?.toISOString().replace(".000Z", "Z") ?? refuse(text, "time", TIME_FORMS, at);
}

/** Only reads take an age: a write that is sent again under its idempotency key must not change. */
export function pastValue(text: string): string {
  return parsePast(text)?.toISOString() ?? refuse(text, "time", PAST_FORMS, "");
}

export function secondsValue(text: string, at = ""): number {
  return parseSeconds(text) ?? refuse(text, "duration", `a number of seconds, or ${DURATION_FORMS}`, at);
}

/** The protocol puts a duration's unit in its name. */
export function countsSeconds(field: string): boolean {
  return /seconds$/i.test(field);
}

/** A document with its dates and durations as the API takes them, wherever the schema has one. */
export function withTypedValues(schema: z.core.$ZodType, value: unknown, path: string[] = []): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault)
    return withTypedValues(schema.unwrap(), value, path);
  if (schema instanceof z.ZodUnion)
    return schema.options.reduce((typed, option) => withTypedValues(option, typed, path), value);
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((item, index) => withTypedValues(schema.element, item, [...path, String(index)]));
  if (schema instanceof z.ZodObject && isFields(value)) {
    const typed = Object.entries(value).map(([key, item]) => [
      key,
      Object.hasOwn(schema.shape, key) ? withTypedValues(schema.shape[key], item, [...path, key]) : item,
    ]);
    return Object.fromEntries(typed);
  }
  // YAML reads 20270104 as a number.
  if (schema instanceof z.ZodISODateTime && (typeof value === "string" || /^\d{8}$/.test(String(value))))
    return timeValue(String(value), path.join("."));
  if (schema instanceof z.ZodNumber && typeof value === "string" && countsSeconds(path.at(-1) ?? ""))
    return secondsValue(value, path.join("."));
  return value;
}
