import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";

const read = (path) => readFileSync(join(packageRoot(), path), "utf8");
const NAMED_TEST = /\| \[(.+)\]\(\.\.\/\.\.\/(test\/.+)\) \|$/;

test("every promise names a test that exists", () => {
  const promises = read("docs/concepts/guarantees.md").match(/^\| \*\*.+/gm);
  expect(promises.length).toBeGreaterThan(0);
  for (const promise of promises) {
    expect(promise).toMatch(NAMED_TEST);
    const [, name, file] = promise.match(NAMED_TEST);
    expect(read(file).includes(`"${name}",`), promise).toBe(true);
  }
});
