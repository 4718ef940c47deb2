import * as z from "zod";

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The input without the nulls that stand for an optional field, which is how many languages and models leave one
 * out. A null stays where it means something: in a field that it clears, and inside users' own JSON.
 */
export function withoutAbsentFields(schema: unknown, value: unknown): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable)
    return withoutAbsentFields(schema.unwrap(), value);
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((item) => withoutAbsentFields(schema.element, item));
  if (schema instanceof z.ZodUnion) {
    const readings = schema.options.map((option) => withoutAbsentFields(option, value));
    return readings.find((reading) => schema.safeParse(reading).success) ?? value;
  }
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([name, item]) => {
    const field: z.ZodType | undefined = Object.hasOwn(schema.shape, name) ? schema.shape[name] : undefined;
    const absent = item === null && field instanceof z.ZodOptional && !field.safeParse(null).success;
    return absent ? [] : [[name, withoutAbsentFields(field, item)]];
  });
  return Object.fromEntries(entries);
}
