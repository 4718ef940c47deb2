import { expect, test } from "vitest";
import { withTypedValues } from "../../../client/cli/input/times.ts";
import { parseDuration, parseSeconds } from "../../../client/common/durations.ts";
import { parseDeadline, parsePast, parseTime } from "../../../client/common/times.ts";
import { taskInput } from "../../../worker/protocol/tasks.ts";

test.each([
  ["2027-02-03T00:00:00.000Z", "2027-02-03|2027/2/3|20270203|3 Feb 2027|February 3rd, 2027|03.02.2027|2027年2月3日"],
  ["2027-02-03T09:00:00.000Z", "2027-02-03 09:00:00Z|2027-02-03t09:00|2027-02-03 10:00 +01|03/Feb/27 9:00 AM"],
  ["2027-02-03T09:00:00.000Z", "Wed Feb 03 2027 04:00:00 GMT-0500 (EST)|Wed, 3 Feb 2027 at 9am UTC"],
  ["2027-02-13T12:30:00.250Z", "13/02/2027 12:30:00.25|2/13/2027 12:30:00.250999 pm|2027-02-13T18:00:00.25+05:30"],
  [undefined, "01/02/2027|2027-02-30|2027-13-01|2027-02-03 24:00|2027-02-03 9|3 Foo 2027|2027-02-03 09:00 CST|soon|"],
])("%s is written %s", (time, forms) => {
  for (const text of forms.split("|")) expect(parseTime(text)?.toISOString(), text).toBe(time);
});

test.each([
  [5_400_000, "90m|1h30m|1h 30m|1h30|1.5h|1,5 h|1 hour and 30 minutes|90 MIN|PT1H30M|5400s"],
  [86_400_000, "1d|a day|24 hours|P1D"],
  [undefined, "90|1:30|1,500s|P1M|3 months|-5m|h|5m later|"],
])("%s ms is written %s", (ms, forms) => {
  for (const text of forms.split("|")) expect(parseDuration(text), text).toBe(ms);
});

test("a number alone is seconds only where the setting counts them", () => {
  expect(["90", ".5", "2m", "two"].map(parseSeconds)).toEqual([90, 0.5, 120, undefined]);
});

test.each([
  ["07:30", new Date(2100, 0, 5, 7, 30)],
  ["7 AM", new Date(2100, 0, 5, 7, 0)],
  ["midnight", new Date(2100, 0, 5, 0, 0)],
  ["23:00", new Date(2100, 0, 4, 23, 0)],
  ["1.5h", new Date(2100, 0, 4, 23, 30)],
  ["2100-01-05 06:00", new Date(2100, 0, 5, 6, 0)],
  ["2100-01-05T06:00:00Z", new Date("2100-01-05T06:00:00Z")],
  ["24:00", undefined],
  ["7", undefined],
  ["2100-13-01T00:00", undefined],
])("the deadline %s, typed at ten in the evening", (text, expected) => {
  expect(parseDeadline(text, new Date(2100, 0, 4, 22, 0))).toEqual(expected);
});

test("a clock time may name its zone, and an age counts back", () => {
  const now = new Date("2100-01-04T22:00:00Z");
  expect(parseDeadline("07:00 +02:00", now)).toEqual(new Date("2100-01-05T05:00:00Z"));
  expect(parsePast("2 hours ago", now)).toEqual(new Date("2100-01-04T20:00:00Z"));
});

test("a plan takes dates and durations where its schema has them, and nowhere else", () => {
  const check = { kind: "command", run: "2h" };
  const task = { title: "2027-02-03", notBefore: "2027-02-03", budget: { seconds: "2h" } };
  expect(withTypedValues(taskInput, { ...task, checks: [{ ...check, timeoutSeconds: "5 min" }] })).toEqual({
    title: "2027-02-03",
    notBefore: "2027-02-03T00:00:00Z",
    budget: { seconds: 7_200 },
    checks: [{ ...check, timeoutSeconds: 300 }],
  });
  expect(() => withTypedValues(taskInput, { notBefore: "01/02/2027" })).toThrow(/notBefore: "01\/02\/2027" is not/);
});
