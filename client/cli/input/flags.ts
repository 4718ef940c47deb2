import * as z from "zod";
import { checkInput } from "../../../worker/protocol/contract.ts";
import { spaced } from "../../common/terminal/format.ts";
import { readText } from "../../common/text-file.ts";
import { TIME_FORMS } from "../../common/times.ts";
import { UserError } from "../../common/user-error.ts";
import { CHECK_FORMS, parseCheck } from "./checks.ts";
import { countsSeconds, secondsValue, timeValue } from "./times.ts";
import { append, type Fields, merge, parseJson, parseLoose, parseNumber, splitPair } from "./values.ts";

/** One way in which the command line edits an operation's input. */
export interface Flag {
  /** Without its dashes. */
  name: string;
  /** The field's own name, for those who know the API. */
  alias?: string;
  /** What it takes, as help shows it. A switch takes nothing. */
  value?: string;
  description?: string;
  repeats?: boolean;
  hidden?: boolean;
  apply: (input: Fields, text: string) => void | Promise<void>;
}

/** How a field's flag differs from what its schema gives. */
export interface Wording {
  name?: string;
  about?: string;
  hidden?: boolean;
  reader?: Reader;
}

interface Reader {
  value: string;
  form?: string;
  parse: (text: string) => unknown;
}

/** Text that may be this long can come from standard input. */
const LONG_TEXT = 1_500;

export function kebab(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault;
  return wraps ? unwrap(schema.unwrap()) : schema;
}

export function choice(choices: string[]): Reader {
  const parse = (text: string): string => {
    if (!choices.includes(text)) throw new UserError(`use one of ${choices.join(", ")}, not "${text}".`);
    return text;
  };
  return { value: "choice", form: `One of ${choices.join(", ")}.`, parse };
}

function readerOf(schema: z.core.$ZodType, field = ""): Reader {
  if (schema === checkInput) return { value: "check", form: `Write ${CHECK_FORMS}.`, parse: parseCheck };
  if (schema instanceof z.ZodEnum) return choice(schema.options.map(String));
  if (schema instanceof z.ZodNumber && countsSeconds(field)) return { value: "duration", parse: secondsValue };
  if (schema instanceof z.ZodNumber) return { value: "n", parse: parseNumber };
  if (schema instanceof z.ZodISODateTime) return { value: "time", form: `Write ${TIME_FORMS}.`, parse: timeValue };
  if (schema instanceof z.ZodString || schema instanceof z.ZodStringFormat) return { value: "text", parse: String };
  if (schema instanceof z.ZodObject) return { value: "json", parse: parseJson };
  return { value: "value", form: "JSON, or else text.", parse: parseLoose };
}

type Shape = Omit<Flag, "name">;

function listFlag(field: string, element: z.core.$ZodType): Shape {
  const { value, form, parse } = readerOf(element);
  const split = (text: string): string[] => (element instanceof z.ZodNumber ? text.split(/\s*,\s*/) : [text]);
  return {
    value,
    description: form,
    repeats: true,
    apply: (input, text) => append(input, field, ...split(text).map(parse)),
  };
}

function objectFlag(field: string, schema: z.ZodObject | z.ZodRecord): Shape {
  const shape = schema instanceof z.ZodObject ? schema.shape : undefined;
  // A comma can part two numbers, and belongs to any other value.
  const numbers = shape && Object.values(shape).every((member) => unwrap(member) instanceof z.ZodNumber);
  const entry = (pair: string): [string, unknown] => {
    const [key, value] = splitPair(pair);
    if (!numbers || value === "null") return [key, parseLoose(value)];
    return [key, countsSeconds(key) ? secondsValue(value) : parseNumber(value)];
  };
  const parse = (text: string): Fields =>
    text.startsWith("{")
      ? (parseJson(text) as Fields)
      : Object.fromEntries((numbers ? text.split(/\s*,\s*/) : [text]).map(entry));
  const apply = (input: Fields, text: string): void => merge(input, field, parse(text));
  const description = shape ? `Keys: ${Object.keys(shape).join(", ")}.` : "A value is JSON, or else text.";
  return { value: "key=value", description, repeats: true, apply };
}

function scalarFlag(field: string, schema: z.core.$ZodType, { value, form, parse } = readerOf(schema, field)): Shape {
  const long = schema instanceof z.ZodString && (schema.maxLength ?? 0) >= LONG_TEXT;
  const apply = async (input: Fields, text: string): Promise<void> => {
    input[field] = long && text === "-" ? (await readText("-")).trimEnd() : parse(text);
  };
  return { value, description: form, apply };
}

function switchFlag(name: string, description: string | undefined, fields: Fields): Flag {
  return { name, description, apply: (input) => void Object.assign(input, fields) };
}

/** The flags that write one field of an input, derived from its schema. A list's flag takes one item at a time. */
export function flagsFor(field: string, declared: z.ZodType, own: Wording = {}): Flag[] {
  const schema = unwrap(declared);
  const about = own.about ?? declared.description ?? (schema as z.ZodType).description;
  const isList = schema instanceof z.ZodArray;
  const name = own.name ?? (isList ? kebab(field).replace(/(?<=x)es$|s$/, "") : kebab(field));
  if (schema instanceof z.ZodBoolean) {
    return [
      { ...switchFlag(name, spaced(about, `Or --no-${name}.`), { [field]: true }), hidden: own.hidden },
      { ...switchFlag(`no-${name}`, undefined, { [field]: false }), hidden: true },
    ];
  }
  const isObject = schema instanceof z.ZodObject || schema instanceof z.ZodRecord;
  const flag = isList
    ? listFlag(field, schema.element)
    : isObject
      ? objectFlag(field, schema)
      : scalarFlag(field, schema, own.reader);
  const description = spaced(about, flag.description, flag.repeats && "Repeatable.");
  // Every command has a --file of its own.
  const alias = isList || name === kebab(field) || field === "file" ? undefined : kebab(field);
  return [{ ...flag, name, alias, description, hidden: own.hidden }];
}

/** `--clear FIELD`, which empties a list or sets a field to null. */
export function clearFlag(shape: Record<string, z.ZodType>): Flag {
  const isList = (field: string): boolean => unwrap(shape[field] as z.ZodType) instanceof z.ZodArray;
  const empty = (field: string): [] | null => (isList(field) ? [] : null);
  const { form, parse } = choice(Object.keys(shape).filter((field) => shape[field]?.safeParse(empty(field)).success));
  const apply = (input: Fields, text: string): void => {
    input[parse(text) as string] = empty(text);
  };
  return { name: "clear", value: "field", description: `Empty a field. ${form}`, repeats: true, apply };
}
