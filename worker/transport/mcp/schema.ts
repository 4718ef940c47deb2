import * as z from "zod";
import { same, unique } from "../../rules/values.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A model can stumble over a bound this low. Higher ones are left for a refusal to name. */
const NOTABLE_MAXIMUM = 500;

/** One object for a union of objects: it is a third of the size, and some models' APIs refuse `oneOf`. */
function mergeObjects(options: JsonSchema[]): JsonSchema {
  const fields = options.flatMap(({ properties = {} }) => Object.entries(properties) as [string, JsonSchema][]);
  const merged = [...Map.groupBy(fields, ([field]) => field)].map(([field, entries]) => {
    const schemas = entries.map(([, schema]) => schema);
    const [first] = schemas as [JsonSchema];
    if (first.const !== undefined) return [field, { type: first.type, enum: schemas.map((schema) => schema.const) }];
    return [field, schemas.every((schema) => same(schema, first)) ? first : {}];
  });
  const required = unique(options.flatMap((option) => option.required ?? [])).filter((field) =>
    options.every((option) => option.required?.includes(field)),
  );
  return { type: "object", properties: Object.fromEntries(merged), required };
}

/** Cursor and Gemini refuse a list of types, so each is an option of its own. */
function optionsOf(schema: JsonSchema): JsonSchema[] | undefined {
  const options = (schema.oneOf ?? schema.anyOf)?.flatMap((option): JsonSchema[] => optionsOf(option) ?? [option]);
  return options ?? (Array.isArray(schema.type) ? schema.type.map((type) => ({ type })) : undefined);
}

function compactUnion(all: JsonSchema[], clears: boolean): JsonSchema {
  const options = all.filter(({ type }) => clears || type !== "null");
  // A field that takes one item or a list of them is shown as the list.
  const only = options.length === 1 ? options[0] : !clears && options.find(({ type }) => type === "array");
  if (only) return compact(only, clears);
  if (options.every(({ type }) => type === "object")) return compact(mergeObjects(options), clears);
  return { anyOf: options.map((option) => compact(option, clears)) };
}

/** Keeps what helps a model to fill a field in. The board validates against the whole schema. */
function compact(schema: JsonSchema, clears: boolean): JsonSchema {
  const { type, description, properties, items, required, maximum } = schema;
  const options = optionsOf(schema);
  if (options) return { ...compactUnion(options, clears), ...(description && { description }) };
  const fields = Object.entries(properties ?? {}).map(([field, inner]) => [
    field,
    compact(inner as JsonSchema, clears),
  ]);
  const kept = {
    type,
    description,
    enum: schema.enum,
    const: schema.const,
    format: schema.format === "date-time" ? schema.format : undefined,
    maximum: maximum !== undefined && maximum <= NOTABLE_MAXIMUM ? maximum : undefined,
    items: items && compact(items as JsonSchema, clears),
    properties: properties && Object.fromEntries(fields),
    required: required?.length ? required : undefined,
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));
}

/** An operation's input as a small JSON Schema. It offers null only to an operation in which null `clears` a field. */
export function toolSchema(input: z.ZodObject, clears: boolean): JsonSchema {
  return compact(z.toJSONSchema(input, { io: "input" }), clears);
}

/** The fields to list. Each has its own words, the words that it came with (true), or its own fields. */
export interface Listing {
  [field: string]: string | true | Listing;
}

/** The schema with only the listed fields. */
export function listOnly(schema: JsonSchema, listing: Listing): JsonSchema {
  if (schema.items) return { ...schema, items: listOnly(schema.items as JsonSchema, listing) };
  const fields = Object.entries(listing).map(([name, how]) => {
    const field = schema.properties?.[name] as JsonSchema | undefined;
    if (!field) throw new Error(`There is no field ${name} to list.`);
    if (typeof how === "object") return [name, listOnly(field, how)];
    return [name, how === true ? field : { ...field, description: how || undefined }];
  });
  return { ...schema, properties: Object.fromEntries(fields) };
}

/** The schema with these words for the fields of these names, at any depth. */
export function reword(schema: JsonSchema, words: Record<string, string>): JsonSchema {
  if (schema.items) return { ...schema, items: reword(schema.items as JsonSchema, words) };
  if (!schema.properties) return schema;
  const fields = Object.entries(schema.properties).map(([name, field]) => [
    name,
    { ...reword(field as JsonSchema, words), ...(words[name] && { description: words[name] }) },
  ]);
  return { ...schema, properties: Object.fromEntries(fields) };
}
