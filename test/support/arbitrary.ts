import * as fc from "fast-check";
import * as z from "zod";
import { withoutAbsentFields } from "../../worker/runtime/nulls.ts";

/** Text that has broken SQL, FTS, JSON paths, globs, templates or plain objects somewhere. */
const AWKWARD = [
  ...["\0", "a\0b", "\0a", "'", '"', "\\", "'); drop table tasks; --", "%", "_", "$.a", "$[", "a.b", "?1", ":a"],
  ...[
    "*",
    "**/[",
    "{a,b",
    "../x",
    "/",
    "a:b",
    "NEAR(a b)",
    "a OR",
    '"a" *',
    "^a",
    "-",
    "{task}",
    "{state.a}",
    "fact:{",
  ],
  ...[
    "constructor",
    "toString",
    "null",
    "1",
    "1.0",
    "-1",
    "1e999",
    "0.0",
    "9.9",
    "[]",
    "{}",
    "$&",
    "role:",
    "role:worker",
  ],
  ...["\u{10FFFF}", "\uFEFF", "\u2028", "\u202Ea", "👩‍👩‍👧", "ß", "İ", "e\u0301", "\r\n", "\x1B[2J", "\x7F"],
];
const FORMATS = {
  "date-time": ["2100-01-01T00:00:00Z", "0000-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999999-23:59"],
  uri: ["https://status.example/a", "http://status.example:1/%", "https://a:b@status.example", "https://ß.example/\0"],
};

function text(schema, known) {
  if (FORMATS[schema.format]) return fc.constantFrom(...FORMATS[schema.format]);
  const pattern = new RegExp(schema.pattern ?? "");
  const longest = ["x", "語", "\\"].map((letter) => letter.repeat(schema.maxLength ?? 100));
  const pools = [known.words, AWKWARD, AWKWARD, longest]
    .map((pool) => pool.filter((value) => pattern.test(value)))
    .filter((pool) => pool.length > 0);
  return pools.length > 0 ? fc.oneof(...pools.map((pool) => fc.constantFrom(...pool))) : fc.stringMatching(pattern);
}

function number({ type, exclusiveMinimum, minimum = exclusiveMinimum + 1, maximum = Number.MAX_VALUE }, known) {
  const least = Number.isNaN(minimum) ? -Number.MAX_VALUE : minimum;
  const fractions = type === "integer" ? [] : [0.1, 1.0000005, Number.MIN_VALUE];
  const inRange = (values) => fc.constantFrom(least, ...values.filter((value) => value >= least && value <= maximum));
  return fc.oneof({ weight: 4, arbitrary: inRange(known.ids) }, inRange([maximum, 2 ** 31, 2 ** 52, ...fractions]));
}

function anyJson(known) {
  const leaf = fc.oneof(text({}, known), number({}, known), fc.boolean(), fc.constant(null));
  return fc.oneof(leaf, fc.array(leaf, { maxLength: 2 }), fc.dictionary(text({}, known), leaf, { maxKeys: 2 }));
}

function object({ properties, required = [], propertyNames = {}, additionalProperties }, known) {
  if (!properties)
    return fc.dictionary(text(propertyNames, known), fitting(additionalProperties, known), { maxKeys: 3 });
  // With many optional fields at once, the first refusal would hide all the others.
  const rarely = (value) => fc.oneof({ weight: Object.keys(properties).length >> 1, arbitrary: fc.constant() }, value);
  const fields = Object.entries(properties).map(([name, field]) => [
    name,
    required.includes(name) ? fitting(field, known) : rarely(fitting(field, known)),
  ]);
  return fc.record(Object.fromEntries(fields));
}

function fitting(schema, known) {
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return fc.oneof(...options.map((option) => fitting(option, known)));
  if (schema.enum || "const" in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  const byType = {
    string: text,
    number,
    integer: number,
    object,
    boolean: () => fc.boolean(),
    null: () => fc.constant(null),
    array: () => fc.array(fitting(schema.items, known), { minLength: schema.minItems ?? 0, maxLength: 2 }),
  };
  return byType[schema.type]?.(schema, known) ?? anyJson(known);
}

/** Input that fits a schema and is as awkward as it may be. `known` has `ids` and `words` that the board knows. */
export function awkwardInput(schema, known) {
  const arbitrary = fitting(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), known);
  return arbitrary.map((value) => JSON.parse(JSON.stringify(value)));
}

const WRONG = [null, true, -1, 0.5, 2 ** 53, 1e308, "", " ", "x".repeat(70_000), [], [[]], {}, { unknown: 1 }];

function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])]);
}

function withValueAt(value, [key, ...rest], replacement) {
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = rest.length === 0 ? replacement : withValueAt(value[key], rest, replacement);
  return copy;
}

/** The same with one value made wrong, removed or added, so that the schema refuses it. A null may stand for no value. */
export function brokenInput(schema, known) {
  const extraFields = [...Object.keys(schema.shape), "constraint"].map((field) => [field]);
  return awkwardInput(schema, known)
    .chain((input) =>
      fc
        .tuple(fc.constantFrom(...pathsIn(input), ...extraFields), fc.constantFrom(undefined, ...WRONG))
        .map(([path, wrong]) => JSON.parse(JSON.stringify(withValueAt(input, path, wrong)))),
    )
    .filter((input) => !schema.safeParse(withoutAbsentFields(schema, input)).success);
}
