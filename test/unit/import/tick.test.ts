import { expect, test } from "vitest";
import { tickItem } from "../../../client/importers/tick.ts";
import { planOf } from "./support.ts";

const sources = (text) => planOf(text.replace("\uFEFF", ""), "TODO.md").records;

test("only the item's own box changes, and only once", () => {
  const text =
    "\uFEFF# A\r\n\r\n```\r\n- [ ] Sweep\r\n```\r\n*  [ ] Sweep [ ]  \r\n\t- [ ] Sweep\n# B\r1. [ ] Sweep\n2. [ ] Sweep";
  const ticked = sources(text).map((source) => tickItem(text, source));
  expect(ticked).toEqual(["*  [", "\t- [", "1. [", "2. ["].map((start) => text.replace(`${start} ]`, `${start}x]`)));
  for (const [index, source] of sources(text).entries()) {
    expect(tickItem(ticked[index], source)).toBe(ticked[index]);
  }
});

test("a plain bullet gets a mark, and the list reads the same otherwise", () => {
  const text = "# TODO\n- Mix \n- Bake\n";
  const [mix, bake] = sources(text);
  expect(tickItem(text, mix)).toBe("# TODO\n- Mix (done) \n- Bake\n");
  expect(sources(tickItem(text, mix))).toMatchObject([
    { id: mix.id, status: "done" },
    { id: bake.id, status: "queued" },
  ]);
});

test("a copy that lacks the item is left alone, though it has the same words elsewhere", () => {
  const text = "# Shop\n- [ ] Sweep\n";
  expect(tickItem(text, sources("# Van\n- [ ] Sweep")[0])).toBe(text);
});
