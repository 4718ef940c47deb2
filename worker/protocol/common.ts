import * as z from "zod";
import { LIMITS } from "./limits.ts";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

// Bodies arrive through JSON.parse, so any value that is present is JSON.
export const json = z.unknown() as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), json);

export const id = z.int().positive();
export const taskId = id.describe("Task id.");
export const allocationId = id.describe("Allocation id.");
export const seq = z.int().nonnegative();
// An offset can carry a time past the years that ISO 8601 writes with four digits.
export const time = z.iso
  .datetime({ offset: true, abort: true })
  .refine((text) => /^\d{4}-/.test(new Date(text).toJSON() ?? ""), "use a year from 0000 to 9999, in UTC");

export const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.@-]{0,63}$/, "use 1 to 64 letters, digits, dots, dashes, underscores or @");

/** Text that says something: at most `max` characters, and not only white space. */
export function words(max: number): z.ZodString {
  return z.string().max(max).regex(/\S/, "must not be blank");
}

export const key = words(LIMITS.key);
export const etag = z.string().describe("Opaque. Pass it as `ifMatch`, so that a decision applies to what you saw.");
export const ifMatch = words(100).optional().describe("The `etag` that you read. Refused if it has changed since.");
export const text = z.string().max(LIMITS.text);
export const labels = z.array(words(200)).max(LIMITS.labels);
export const project = name.describe("A project's name.");
export const skills = z.array(name).max(LIMITS.skills);
export const waitSeconds = z.number().min(0).max(LIMITS.waitSeconds).optional().describe("Seconds to wait for news.");

export const paging = {
  limit: z.int().min(1).max(200).optional().describe("Items per page; 50 by default."),
  page: z.string().max(200).optional().describe("The `nextPage` of the previous reply."),
};
export const nextPage = z.string().nullable();
export const DEFAULT_PAGE_SIZE = 50;
