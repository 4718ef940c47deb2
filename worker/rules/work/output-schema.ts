import { dereference, format, type Schema, validate } from "@cfworker/json-schema";
import { RE2JS } from "re2js";
import * as z from "zod";
import type { Json } from "../../protocol/common.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { byteLength, clip } from "../values.ts";

/**
 * The work that one check may do, in reads of the output. A few references can make a small schema take years,
 * and a Worker has no timer that could stop it.
 */
const WORK_LIMIT = 1_000_000;
/** What applying one subschema to one value costs, before its lists and strings. */
const VISIT_WORK = 20;
const CHARS_PER_READ = 16;
const LARGEST_PATTERN = 5_000;

const count = z.int().nonnegative();
const names = z.array(z.string());
const typeName = z.enum(["object", "array", "string", "number", "integer", "boolean", "null"]);

/** The keywords that judge a value and hold no subschema. */
const ASSERTIONS: Record<string, z.ZodType> = {
  type: z.union([typeName, z.array(typeName).min(1)]),
  enum: z.array(z.unknown()).min(1),
  const: z.unknown(),
  required: names,
  dependentRequired: z.record(z.string(), names),
  uniqueItems: z.boolean(),
  multipleOf: z.number().positive(),
  pattern: z.string().max(1_000),
  format: z.string(),
  $ref: z.string().startsWith("#"),
  ...{ minimum: z.number(), maximum: z.number(), exclusiveMinimum: z.number(), exclusiveMaximum: z.number() },
  ...{ minLength: count, maxLength: count, minItems: count, maxItems: count },
  ...{ minProperties: count, maxProperties: count, minContains: count, maxContains: count },
};
const HOLDS_ONE =
  /^(items|additional(Items|Properties)|unevaluated(Items|Properties)|contains|propertyNames|not|if|then|else)$/;
const HOLDS_LIST = /^(prefixItems|items|allOf|anyOf|oneOf)$/;
const HOLDS_NAMED = /^(properties|\$defs|definitions|dependentSchemas)$/;
const ANNOTATES =
  /^(\$schema|\$id|id|\$comment|title|description|default|examples|deprecated|(read|write)Only|content(Encoding|MediaType|Schema)|discriminator|x-.*)$/;

type StringTest = (text: string) => boolean;

/** The formats that are checked. Any other is only a note, as the standard has it. */
const FORMATS = new Map<string, StringTest | undefined>([
  ["uri", (text) => URL.canParse(text)],
  ...["date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"].map(
    (name): [string, StringTest | undefined] => [name, format[name]],
  ),
]);

class SchemaFault extends Error {}
class TooCostly extends Error {}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A schema, copied so that the validator counts its work and matches patterns in linear time. */
class MeteredSchema {
  readonly #root: Schema | boolean;
  readonly #lookup: Record<string, Schema | boolean>;
  readonly #referrers: Schema[] = [];
  /** The validator's only hook for strings is its table of formats, so patterns go through that. */
  readonly #stringTests: Record<string, StringTest> = {};
  #left = WORK_LIMIT;

  constructor(schema: unknown) {
    this.#root = this.#copy(schema, "#");
    this.#lookup = dereference(this.#root);
    const broken = this.#referrers.find((node) => this.#lookup[node.__absolute_ref__ ?? ""] === undefined);
    if (broken) throw new SchemaFault(`the reference ${broken.$ref} leads nowhere.`);
  }

  /** What is wrong with the value, innermost cause only. */
  faults(value: Json): string[] {
    Object.assign(format, this.#stringTests);
    try {
      const { errors } = validate(this.#metered(value), this.#root, "2020-12", this.#lookup, true);
      const causes = errors.filter(
        ({ instanceLocation }, index) => !errors[index + 1]?.instanceLocation.startsWith(`${instanceLocation}/`),
      );
      return causes.map(({ instanceLocation, keyword, error }) => {
        const said = keyword === "false" ? "It is not allowed." : error.replace(/format "(.*)"\.$/, "$1.");
        return `output${decodeURI(instanceLocation.slice(1))}: ${said}`;
      });
    } finally {
      for (const name of Object.keys(this.#stringTests)) delete format[name];
    }
  }

  #spend(work: number): void {
    this.#left -= work;
    if (this.#left < 0) throw new TooCostly();
  }

  #metered(value: Json): unknown {
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value).map(([key, item]) => [key, this.#metered(item)]);
    const copy = Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
    return new Proxy(copy, {
      get: (target, key) => {
        const item = target[key];
        this.#spend(1 + (typeof item === "string" ? item.length / CHARS_PER_READ : 0));
        return item;
      },
      ownKeys: (target) => {
        this.#spend(entries.length);
        return Reflect.ownKeys(target);
      },
    });
  }

  #copy(schema: unknown, at: string): Schema | boolean {
    if (typeof schema === "boolean") return schema;
    if (!isObject(schema)) throw new SchemaFault(`${at} must be a schema: an object, true or false.`);
    const kept = Object.entries(schema).filter(([keyword]) => !ANNOTATES.test(keyword));
    const {
      type,
      pattern,
      format: named,
      ...node
    }: Schema = Object.fromEntries(
      kept.map(([keyword, value]) => [keyword, this.#copyKeyword(keyword, value, `${at}/${keyword}`)]),
    );
    const stringRule = this.#stringRule(pattern, named, at);
    if (node.$ref !== undefined) this.#referrers.push(node);
    const lists = [node.enum, node.const, node.required, node.dependentRequired, Object.keys(node.properties ?? {})];
    const measured = node.minLength !== undefined || node.maxLength !== undefined;
    const work = VISIT_WORK * (measured ? 2 : 1) + JSON.stringify(lists).length / CHARS_PER_READ;
    // The validator reads `type` once each time that it applies a subschema.
    return Object.defineProperty(Object.assign(node, stringRule && { format: stringRule }), "type", {
      get: () => {
        this.#spend(work);
        return type;
      },
    });
  }

  #copyKeyword(keyword: string, value: unknown, at: string): unknown {
    if (HOLDS_LIST.test(keyword) && Array.isArray(value))
      return value.map((item, index) => this.#copy(item, `${at}/${index}`));
    if (HOLDS_ONE.test(keyword)) return this.#copy(value, at);
    if (HOLDS_NAMED.test(keyword) && isObject(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, this.#copy(item, `${at}/${name}`)]));
    // A mistyped keyword would let everything pass, so an unknown one is refused.
    const known = Object.hasOwn(ASSERTIONS, keyword);
    if (!known && !HOLDS_LIST.test(keyword) && !HOLDS_NAMED.test(keyword))
      throw new SchemaFault(`${at} is not a keyword that the board checks. A note's name may begin with x-.`);
    if (!known || !ASSERTIONS[keyword]?.safeParse(value).success)
      throw new SchemaFault(`${at} cannot be ${clip(JSON.stringify(value), 100)}.`);
    return value;
  }

  /** Registers the test for a pattern, or else for a format, and returns its name. A pattern spells its format out. */
  #stringRule(pattern: string | undefined, named: string | undefined, at: string): string | undefined {
    const compiled = pattern === undefined ? undefined : compilePattern(pattern, `${at}/pattern`);
    const test = compiled ? (text: string) => compiled.test(text) : FORMATS.get(named ?? "");
    if (!test) return undefined;
    const name = compiled ? `the pattern ${pattern}` : `the format ${named}`;
    const workPerChar = (compiled?.programSize() ?? 1) / CHARS_PER_READ;
    this.#spend((compiled?.programSize() ?? 0) * VISIT_WORK);
    this.#stringTests[name] = (text) => {
      this.#spend(text.length * workPerChar);
      return test(text);
    };
    return name;
  }
}

function compilePattern(pattern: string, at: string): RE2JS {
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    if (compiled.programSize() > LARGEST_PATTERN) throw new Error("it repeats too much");
    return compiled;
  } catch (error) {
    throw new SchemaFault(`${at} must be RE2, which has no lookaround or backreference: ${(error as Error).message}.`);
  }
}

/** Why the board cannot check outputs against this JSON Schema, if it cannot. */
export function schemaFault(schema: unknown): string | undefined {
  if (byteLength(schema) > LIMITS.schemaBytes) return `it may hold ${LIMITS.schemaBytes} bytes.`;
  try {
    new MeteredSchema(schema);
    return undefined;
  } catch (error) {
    if (error instanceof TooCostly) return "its patterns are too large.";
    return (error as Error).message;
  }
}

/** How an output falls short of a schema that has no fault. One that cannot be judged within the limit falls short. */
export function outputFaults(schema: unknown, output: Json): string[] {
  try {
    return new MeteredSchema(schema).faults(output);
  } catch (error) {
    // A reference to itself runs out of stack first.
    if (!(error instanceof TooCostly || error instanceof RangeError)) throw error;
    return [
      "output: Checking it takes more work than the board allows. Send fewer values, or ask for a simpler schema.",
    ];
  }
}
