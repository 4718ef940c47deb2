// Reads from a runner's output how many tests ran. A check that exits 0 after fewer tests than before has not passed them.
import { stripVTControlCharacters } from "node:util";

/** Each finds the numbers of tests that passed or failed, and none that were skipped. The first to match decides. */
const SUMMARIES = [
  /^[#ℹ] (?:pass|fail) +(\d+)$/gm, // node:test, tape
  /(?<=^ *Tests:? .{0,80})\b(\d+) (?:passed|failed)/gm, // Jest, Vitest
  /(?<=^test result: .{0,40})\b(\d+) (?:passed|failed)/gm, // Cargo
  /\b(\d+) (?:passed|failed)(?=.{0,120} in [\d.]+s)/g, // pytest
  /^ *(\d+) (?:passing|failing)\b/gm, // Mocha
];
const UNITTEST = /^Ran (\d+) tests? in .*\s+(?:OK|FAILED)(?:.*skipped=(\d+))?/gm;

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Nothing comes back if the output does not say. */
export function testsRun(output: string): number | undefined {
  const text = stripVTControlCharacters(output).replaceAll("\r", "");
  const cases = [...text.matchAll(UNITTEST)].map(([, ran, skipped = 0]) => Number(ran) - Number(skipped));
  const counts = SUMMARIES.map((summary) => [...text.matchAll(summary)].map(([, count]) => Number(count)));
  const found = [cases, ...counts].find((numbers) => numbers.length > 0);
  // With its middle cut out, an output may have lost some of several summaries.
  if (!found || (text.includes("\n[…]\n") && found.length > 2)) return undefined;
  return sum(found);
}
