// Three small projects whose `add` is wrong for negative numbers, so that one test of each fails on the base.

/** The project's file with one piece of text replaced. */
export const edited = (files, path, from, to) => {
  if (!files[path].includes(from)) throw new Error(`${path} does not hold ${from}`);
  return { [path]: files[path].replace(from, () => to) };
};

export const manifest = (fields) =>
  `${JSON.stringify({ name: "sums", scripts: { test: "node --test" }, ...fields }, null, 2)}\n`;

export const NODE = {
  "package.json": manifest(),
  "src/add.js": "exports.add = (a, b) => Math.abs(a) + b;\n",
  "test/add.test.js": `const assert = require("node:assert");
const { test } = require("node:test");
const { add } = require("../src/add.js");

test("adds", () => {
  assert.equal(add(1, 2), 3);
});

test("adds a negative", () => {
  assert.equal(add(-1, 2), 1);
});
`,
};
export const NODE_FIX = { "src/add.js": "exports.add = (a, b) => a + b;\n" };

export const PYTHON = {
  "pyproject.toml": '[project]\nname = "sums"\ndependencies = []\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
  "sums.py": "def add(a, b):\n    return abs(a) + b\n",
  "tests/__init__.py": "",
  "tests/test_add.py": `import unittest
from sums import add


class Add(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(1, 2), 3)

    def test_negative(self):
        self.assertEqual(add(-1, 2), 1)
`,
};
export const PYTHON_FIX = { "sums.py": "def add(a, b):\n    return a + b\n" };

export const MAKE = {
  Makefile: "SOURCES = add.c\n\ncheck:\n\tsh add.sh -1 2 > out\n\tsh compare.sh\n",
  "add.sh": "echo $(( ($1 < 0 ? -$1 : $1) + $2 ))\n",
  "compare.sh": "diff out expected.txt\n",
  "expected.txt": "1\n",
};
export const MAKE_FIX = { "add.sh": "echo $(( $1 + $2 ))\n" };
