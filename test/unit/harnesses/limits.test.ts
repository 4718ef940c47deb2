import { expect, test } from "vitest";
import { failure, resetTime, success } from "../../../client/harnesses/limits.ts";
import { HarnessList } from "../../../client/runner/harness-list.ts";

const NOW = new Date("2100-01-04T22:00:00Z");

test.each([
  ["Claude AI usage limit reached|4102804800", "2100-01-05T04:00:00Z"],
  ["You've hit your limit · resets 3am (Europe/Paris)", "2100-01-05T02:00:00Z"],
  ["You've hit your session limit · resets 5:30pm (America/Los_Angeles)", "2100-01-05T01:30:00Z"],
  ["Weekly limit reached · resets Jan 9 at 12pm (UTC)", "2100-01-09T12:00:00Z"],
  ["You’ve hit your usage limit. Try again at Jan 7th, 2100 5:46 PM.", new Date(2100, 0, 7, 17, 46)],
  ["You've hit your usage limit. Try again in 2 days 3 hours 5 minutes.", "2100-01-07T01:05:00Z"],
  ["Rate limit reached for requests. Please try again in 1m30s.", "2100-01-04T22:01:30Z"],
  ["HTTP 429, Retry-After: 120", "2100-01-04T22:02:00Z"],
  ["Quota exceeded until 2100-01-05T08:00:00+01:00", "2100-01-05T07:00:00Z"],
  ["Claude AI usage limit reached|1000000000", undefined],
  ["Too many requests. Try again later.", undefined],
])("%s is a limit that resets at %s", (text, time) => {
  expect([failure(text).kind, resetTime(text, NOW)]).toEqual(["limited", time && new Date(time)]);
});

test("other failures, and an honest summary about limits, are no limit", () => {
  expect(failure("TypeError at line 429").kind).toBe("failed");
  expect(success("Rate limit added to the login route: it answers 429 after ten tries.").kind).toBe("finished");
  expect(success("You've hit your limit · resets 3am").kind).toBe("limited");
});

test("a list goes back to its first harness when that one's limit has reset", () => {
  const [first, second] = [{ name: "first" }, { name: "second" }];
  const list = new HarnessList([first, second]);
  list.noteLimit(first, new Date(5_000), 0);
  expect([list.free(1), list.resetsAt]).toEqual([second, undefined]);
  list.noteLimit(second, new Date(9_000), 0);
  expect([list.free(1), list.resetsAt, list.free(5_000)]).toEqual([undefined, new Date(5_000), first]);
  list.noteLimit(second, undefined, 0);
  expect([list.resetsAt, list.likeliest()]).toEqual([undefined, second]);
});
