import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";

const read = (path) => readFileSync(join(packageRoot(), path), "utf8");
const NAMED_TEST = /^\| \[.+\]\(\.\.\/\.\.\/(test\/.+)\) \| (.+) \|$/gm;
const page = read("docs/concepts/guarantees.md");

test("every test that the guarantees name exists", () => {
  const missing = [...page.matchAll(NAMED_TEST)].filter(([, file, name]) => !read(file).includes(`"${name}",`));
  expect(missing.map(([row]) => row)).toEqual([]);
});

test("every promise names a test", () => {
  const [, ...promises] = page.split("\n## ")[1].split("\n### ");
  expect(promises.length).toBeGreaterThan(0);
  for (const promise of promises) expect(promise.match(NAMED_TEST), promise).not.toBeNull();
});
