import * as fc from "fast-check";
import { expect, test } from "vitest";
import { globTest } from "../../worker/protocol/glob.ts";
import { withinScopes } from "../../worker/protocol/scope.ts";

test.each([
  ["src/*.ts", ["src/a.ts", "src/.ts", "src/a.ts/b"], ["src/a/b.ts", "src/a.tsx", "lib/src/a.ts"]],
  ["src/**/a?.md", ["src/a1.md", "src/x/y/a😀.md"], ["src/a.md", "src/xa1.md", "src/a/.md"]],
  ["**/test/**", ["test", "test/a", "a/b/test/c"], ["attest/a", "a/tests"]],
  ["a**b", ["ab", "axxb"], ["a/b"]],
  ["{src,lib/{a,b}}/*", ["src/x", "lib/b/x"], ["lib/c/x", "src"]],
  ["{docs/**,*.md}", ["docs/a/b", "a.md"], ["src/a.md"]],
  ["a{,.bak}", ["a", "a.bak"], ["a.b"]],
  ["v[1-3x][!a]", ["v2b", "vx1", "v[1-3x]b"], ["v4b", "v2a", "v2/"]],
  ["v{1..3}[[:digit:]]", ["v27"], ["v47", "v2a"]],
  ["{a}[*", ["{a}[", "{a}[b"], ["a[b"]],
  ["a,{b*", ["a,{bc"], ["a"]],
])("the glob %s", (glob, held, others) => {
  expect([...held, ...others].filter((path) => globTest(path)(glob))).toEqual(held);
});

test("a glob matches what a regular expression made of the same parts matches", () => {
  const parts = { a: "a", b: "b", "/": "/", "?": "[^/]", "a*": "a[^/]*", "*b": "[^/]*b", "[ab]": "[ab]" };
  Object.assign(parts, { "{a,b/a,}": "(a|b/a|)", "a/**/b": "a/(.*/)?b", "[!a]": "[^a/]" });
  const globs = fc.array(fc.constantFrom(...Object.keys(parts)), { minLength: 1, maxLength: 5 });
  const paths = fc.string({ unit: fc.constantFrom("a", "b", "c", "/"), minLength: 1, maxLength: 8 });
  const agree = fc.property(globs, paths, (glob, path) => {
    const expected = new RegExp(`^${glob.map((part) => parts[part]).join("")}(/|$)`).test(path);
    return globTest(path)(glob.join("")) === expected;
  });
  fc.assert(agree, { numRuns: 5_000 });
});

// A matcher that goes back over its choices would not finish these.
test.each([
  [`logs/${"*-".repeat(200)}*.txt`, `logs/${"-".repeat(3_900)}`],
  [`${"{a,a}".repeat(99)}b`, "a".repeat(100)],
  [`${"**/".repeat(160)}b`, "a/".repeat(1_900)],
  [`${"{".repeat(160)}a*${",a}".repeat(110)}b`, "a".repeat(3_900)],
])("no glob and path take long: %#", (glob, path) => {
  expect(withinScopes([[glob]], path)).toBe(false);
});
