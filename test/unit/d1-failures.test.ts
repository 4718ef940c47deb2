import { expect, test } from "vitest";
import { classify, Transient } from "../../worker/store/failures.ts";

const sorted = (text) => classify(new Error(`D1_ERROR: ${text}`));

test.each([
  "Network connection lost.",
  "Internal error in D1 DB storage caused object to be reset.",
  "D1 DB reset because its code was updated.",
  "Cannot resolve D1 DB due to transient issue on remote node.",
  "D1 DB's isolate exceeded its memory limit and was reset.",
  "D1 DB exceeded its CPU time limit and was reset.",
  "Can't read from request stream because client disconnected.",
  "Replica disconnected from primary.",
  "internal error; reference = abc123",
])("%s is worth another try", (text) => expect(sorted(text)).toBeInstanceOf(Transient));

test.each(["D1 DB is overloaded. Too many requests queued.", "Exceeded maximum DB size."])("%s is an outage", (text) =>
  expect(sorted(text).problem.code).toBe("unavailable"),
);

test("a fault of the board's own is not tried again", () =>
  expect(sorted("no such column: colour")).not.toBeInstanceOf(Transient));
