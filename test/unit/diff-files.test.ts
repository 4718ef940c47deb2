import { expect, test } from "vitest";
import { readDiff } from "../../client/console/work/diff-files.ts";

const changed = (path, lines = "@@ -1 +1 @@\n-old\n+new\n") =>
  `diff --git a/${path} b/${path}\nindex 1..2 100644\n--- a/${path}\n+++ b/${path}\n${lines}`;

test("tests, tools' settings and files that the verifier named come first", () => {
  const paths = ["src/a.js", "test/a.js", "golden.bin", "vitest.config.ts"];
  const { files } = readDiff([paths.map((path) => changed(path)).join("")], "golden.bin is protected");
  expect(files.map(({ path, judges }) => [path, judges])).toEqual([
    ["test/a.js", true],
    ["golden.bin", true],
    ["vitest.config.ts", true],
    ["src/a.js", false],
  ]);
});

test("a change with no lines is still listed, under the name that git quoted", () => {
  const diff = [
    "diff --git a/logo.png b/logo.png\nindex 1..2 100644\nBinary files a/logo.png and b/logo.png differ\n",
    "diff --git a/my run.sh b/my run.sh\nold mode 100644\nnew mode 100755\n",
    "diff --git a/test/a.js b/gone.js\nsimilarity index 100%\nrename from test/a.js\nrename to gone.js\n",
    'diff --git "a/a\\tb" "b/a\\tb"\nnew file mode 100644\nindex 0..1\n',
  ];
  expect(readDiff([diff.join("")]).files.map(({ path, notes }) => [path, notes])).toEqual([
    ["gone.js", ["was test/a.js"]],
    ["logo.png", ["binary"]],
    ["my run.sh", ["mode 100755"]],
    ["a\tb", ["new"]],
  ]);
});

test("lines after a gap are never counted to the file before it", () => {
  const { files, loose, cut } = readDiff([
    changed("a.js", "@@ -0,0 +1,900 @@\n+one\n"),
    null,
    `+stray\n${changed("z.js")}`,
  ]);
  expect(files).toMatchObject([
    { path: "a.js", added: 1 },
    { path: "z.js", added: 1, removed: 1 },
  ]);
  expect([loose, cut]).toEqual([["+stray\n"], true]);
});
