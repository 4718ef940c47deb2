import { expect, onTestFinished, test } from "vitest";
import { combineAdditions } from "../../../client/git/additions.ts";
import { withHookEdits } from "../../../client/runner/verify/hooks.ts";
import { scratchRepository } from "../../support/scratch-repository.ts";

test.each([
  ["two blocks that end alike", "a\n", "a\nf {\n}\n", "a\ng {\n}\n", "a\nf {\n}\ng {\n}\n"],
  ["Windows line ends", "a\r\nz\r\n", "a\r\n1\r\nz\r\n", "a\r\n2\r\nz\r\n", "a\r\n1\r\n2\r\nz\r\n"],
  ["one addition that holds the other", "a\n", "a\n1\n", "a\n1\n2\n", "a\n1\n2\n"],
  ["two new files with one heading", "", "# A\n1\n", "# A\n2\n", "# A\n1\n2\n"],
  ["a line that both changed", "a\n", "b\n", "c\n", undefined],
  ["a line that one removed", "a\nb\n", "a\n", "a\nb\nc\n", undefined],
  ["JSON that would break", "[\n]\n", "[\n1\n]\n", "[\n2\n]\n", undefined],
  ["binary files", "\0\n", "\0\n1\n", "\0\n2\n", undefined],
])("combining %s", async (_name, base, ours, theirs, expected) => {
  expect(await combineAdditions(base, ours, theirs)).toBe(expected);
});

test("a caller's edits to the landed commit build on each other, and make no new file", async () => {
  const { dir, git, snapshot } = scratchRepository(onTestFinished);
  const edit = async ({ update }) => {
    await update("é/TODO.md", (text) => text.replace("[ ]", "[x]"));
    await update("missing.md", () => "new");
  };
  const slot = { options: { landingHooks: [{ edit }, { edit }] } };
  const tree = await withHookEdits(slot, {}, dir, snapshot({ "é/TODO.md": "[ ] ü [ ] [ ]" }));
  expect(git("show", `${tree}:é/TODO.md`)).toBe("[x] ü [x] [ ]");
  expect(git("ls-tree", "-r", tree).split("\n")).toHaveLength(1);
});
