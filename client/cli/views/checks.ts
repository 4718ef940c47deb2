import type { CheckResult } from "../../../worker/protocol/contract.ts";
import { type Detail, details } from "../../common/terminal/details.ts";
import { spaced } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";

export function describeResult({ id, kind, result, evidence, by }: CheckResult): string {
  return spaced(id, `(${kind})`, result, by && `by ${by}`) + (evidence && `: ${evidence}`);
}

export function showResults(results: CheckResult[]): Line[] {
  return details(results.map((result): Detail => ["check", describeResult(result)]));
}
