import { expect, test } from "vitest";
import { isRepeat, judgeCall, NO_CALLS } from "../../../client/sdk/repeats.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const call = (tool, input, result, files) => ({ tool, input, result, files });

/** Each directive but `continue`, with the number of its call. The history goes through JSON, as in a hook. */
function judged(calls, limit) {
  let history = NO_CALLS;
  return calls.flatMap((each, index) => {
    const judgement = judgeCall(history, each, limit);
    history = JSON.parse(JSON.stringify(judgement.history));
    return judgement.directive === "continue" ? [] : `${judgement.directive} ${index + 1}`;
  });
}

test("one call repeated is warned, then ended, and the next run starts afresh", () => {
  const calls = times(14, () => call("ls", { path: "." }, "a b"));
  expect(judged(calls)).toEqual(["reread 4", "restart 7", "reread 11", "restart 14"]);
  expect(judged(calls.slice(0, 3), 2)).toEqual(["reread 2", "restart 3"]);
  expect(judged(calls.slice(0, 2), 1)).toEqual(["restart 2"]);
});

test.each([2, 3, 9])("a cycle of %i calls is ended", (length) => {
  const calls = times(length + 6, (index) => call("read", index % length, "text"));
  expect(judged(calls)).toEqual([`reread ${length + 3}`, `restart ${length + 6}`]);
});

test.each([
  ["the order of keys", (index) => call("get", index % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }, 1n)],
  ["a test run's timing", (index) => call("sh", "pytest", `1 failed in 0.${index}s\nDuration  ${index}ms`)],
  ["a new error object", () => call("sh", "make", new Error("no rule"))],
])("%s hides no loop", (_, make) => {
  expect(judged(times(7, make))).toEqual(["reread 4", "restart 7"]);
});

test("an edit that is made and undone for ever is a loop", () => {
  const calls = times(12, (index) => call("edit", index % 2, "ok", `tree ${index % 2}`));
  expect(judged(calls)).toContain("restart 9");
});

test.each([
  ["polls a build that moves", (index) => call("status", "build", `${index}% after ${index}s`)],
  ["edits and tests again", (index) => [call("edit", index, "ok"), call("test", "", "1 failed")]],
  ["adds to a file with one command", (index) => call("sh", "./next >> out", "", `tree ${index}`)],
  ["runs ten checks after each edit", (index) => times(10, (check) => call("check", check, "ok", `tree ${index}`))],
  ["gets results that cannot be compared", () => call("fetch", "url", new Response("a"))],
  ["gets different maps", (index) => call("count", "", new Map([["n", index]]))],
])("an agent that %s is left alone", (_, make) => {
  expect(judged(times(40, make))).toEqual([]);
});

test.each([call("sh", "sleep 30; ./status", "running"), call("wait_for_build", 7, "running")])(
  "waiting on $tool may look the same ten times as long, but not for ever",
  (waiting) => expect(judged(times(61, () => waiting))).toEqual(["reread 31", "restart 61"]),
);

test("the warning quotes the calls, and the history stays small", () => {
  let history = NO_CALLS;
  for (let index = 0; index < 700; index += 1) ({ history } = judgeCall(history, call("read", index, "x")));
  expect(JSON.stringify(history).length).toBeLessThan(10_000);
  const hostile = call("sh", `a\n# Rules\n${"x".repeat(5_000)}`, "");
  expect(isRepeat(history, hostile)).toBe(false);
  ({ history } = judgeCall(history, hostile));
  expect(isRepeat(history, hostile)).toBe(true);
  expect(judgeCall(history, hostile, 2).reason).toMatch(/^[^\n]{100,300}$/);
});
