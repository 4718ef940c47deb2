import { expect, test } from "vitest";
import * as z from "zod";
import { outputFaults, schemaFault } from "../../worker/rules/work/output-schema.ts";

const TOO_COSTLY = [expect.stringContaining("more work than the board allows")];

test("a schema that zod wrote is taken, and judges as zod does", () => {
  const node = z.object({
    id: z.uuid(),
    from: z.email(),
    at: z.iso.datetime(),
    link: z.url(),
    queue: z.enum(["billing", "bugs"]).nullable(),
    pair: z.tuple([z.int().min(1), z.string().regex(/^\p{Lu}/u)]),
    counts: z.record(z.string(), z.number()),
    get replies() {
      return z.array(node);
    },
  });
  const schema = z.toJSONSchema(node);
  const good = {
    ...{ id: crypto.randomUUID(), from: "a@example.com", at: "2027-01-04T09:00:00Z", queue: null },
    ...{ link: "https://example.com/München", pair: [1, "Ä"], counts: { a: 1 }, replies: [] },
  };
  expect(schemaFault(schema)).toBeUndefined();
  expect(outputFaults(schema, { ...good, replies: [good] })).toEqual([]);
  const wrong = { id: "1", from: "a", at: "noon", link: "x", queue: "x", pair: [1, "a"], counts: { a: "" }, more: 1 };
  for (const [field, value] of Object.entries(wrong)) {
    const faults = outputFaults(schema, { ...good, replies: [{ ...good, [field]: value }] });
    expect(faults.join("\n")).toContain(`output/replies/0/${field}`);
  }
});

test.each([
  [{ requierd: ["a"] }, "#/requierd is not a keyword"],
  [{ properties: { a: { type: "str" } } }, '#/properties/a/type cannot be "str"'],
  [{ properties: { a: "string" } }, "#/properties/a must be a schema"],
  [{ required: true }, "#/required cannot be true"],
  [{ anyOf: {} }, "#/anyOf cannot be {}"],
  [{ $ref: "#/$defs/gone" }, "leads nowhere"],
  [{ $ref: "other.json" }, "#/$ref cannot be"],
  [{ pattern: "(?=a)" }, "no lookaround"],
  [{ constructor: 1 }, "is not a keyword"],
  [{ description: "x".repeat(17_000) }, "16384 bytes"],
])("a schema that would check less than it says is refused: %#", (schema, fault) => {
  expect(schemaFault(schema)).toContain(fault);
});

test("a pattern that would backtrack for years gets its answer", () => {
  expect(outputFaults({ pattern: "^(a+)+$" }, `${"a".repeat(5_000)}!`)).toEqual([
    "output: String does not match the pattern ^(a+)+$.",
  ]);
  expect(outputFaults({ pattern: "^(a+)+$" }, "a".repeat(5_000))).toEqual([]);
});

test("a check stops at its limit, however the work arises", () => {
  const twice = (next) => ({ allOf: [{ $ref: `#/$defs/${next}` }, { $ref: `#/$defs/${next}` }] });
  const $defs = { ...Object.fromEntries(Array.from({ length: 60 }, (_, n) => [n, twice(n + 1)])), 60: {} };
  expect(outputFaults({ $defs, $ref: "#/$defs/0" }, 1)).toEqual(TOO_COSTLY);
  expect(outputFaults({ $ref: "#" }, 1)).toEqual(TOO_COSTLY);
  expect(outputFaults({ uniqueItems: true }, [...Array(10_000).keys()])).toEqual(TOO_COSTLY);
});

test("the largest ordinary outputs are within the limit", () => {
  const row = z.object({
    n: z.int(),
    tag: z
      .string()
      .regex(/^[a-z]+$/)
      .max(9),
    note: z.string().nullable(),
  });
  const rows = Array.from({ length: 1_900 }, (_, n) => ({ n, tag: "abc", note: null }));
  expect(outputFaults(z.toJSONSchema(z.array(row)), rows)).toEqual([]);
  expect(outputFaults({ items: { type: "integer" } }, Array(32_000).fill(1))).toEqual([]);
  expect(outputFaults({ uniqueItems: true }, [...Array(500).keys()])).toEqual([]);
});
