import type { Output } from "../../../worker/protocol/table.ts";
import { relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { safeLine } from "../../common/terminal/safe.ts";
import { table } from "../../common/terminal/table.ts";

export function showFact({ fact, applied }: Output<"reportFact">): Line[] {
  const stands = `${safeLine(fact.key)} is ${JSON.stringify(fact.value)}`;
  return [applied ? `${stands}.` : `Ignored as older: ${stands} at version ${fact.version}.`];
}

export function showFacts({ facts }: Output<"listFacts">): Line[] {
  if (facts.length === 0) return ["No facts."];
  const rows = facts.map(({ key, version, reportedBy, updatedAt, value }) => [
    key,
    version,
    reportedBy,
    relative(updatedAt),
    JSON.stringify(value),
  ]);
  return table(["KEY", "VERSION", "BY", "UPDATED", "VALUE"], rows);
}
