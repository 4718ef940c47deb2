import type { CheckInput, CheckResult } from "../../../worker/protocol/contract.ts";
import { type Detail, details } from "../../common/terminal/details.ts";
import { spaced } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";

/** A check, much as `--check` takes it. */
export function describeCheck(check: CheckInput): string {
  switch (check.kind) {
    case "review":
      return check.criteria ? `review: ${check.criteria}` : "review";
    case "command":
      return spaced(
        `command: ${check.run}`,
        check.timeoutSeconds !== undefined && `(within ${check.timeoutSeconds} s)`,
      );
    case "http":
      return spaced("http:", check.url, check.status?.toString(), check.path, check.op, JSON.stringify(check.value));
    case "output":
      return `output: ${JSON.stringify(check.schema)}`;
    default: {
      const failOn = "failOn" in check && `(fails on ${JSON.stringify(check.failOn)})`;
      return spaced(`${check.kind}:`, check.key, check.op ?? "eq", JSON.stringify(check.value), failOn);
    }
  }
}

export function describeResult({ id, kind, result, evidence, by }: CheckResult): string {
  return spaced(id, `(${kind})`, result, by && `by ${by}`) + (evidence && `: ${evidence}`);
}

export function showResults(results: CheckResult[]): Line[] {
  return details(results.map((result): Detail => ["check", describeResult(result)]));
}
