import type { CheckInput } from "./contract.ts";

function spaced(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

/** A check's terms on one line, with none left out. Empty for a review that has no criteria. */
export function checkTerms(check: CheckInput): string {
  switch (check.kind) {
    case "review":
      return check.criteria ?? "";
    case "command":
      return spaced(check.run, check.timeoutSeconds !== undefined && `(within ${check.timeoutSeconds} s)`);
    case "http":
      return spaced(check.url, check.status?.toString(), check.path, check.op, JSON.stringify(check.value));
    case "output":
      return JSON.stringify(check.schema);
    default: {
      const failOn = "failOn" in check && check.failOn && `(fails on ${JSON.stringify(check.failOn)})`;
      return spaced(check.key, check.op ?? "eq", JSON.stringify(check.value), failOn);
    }
  }
}

/** A check, much as `--check` takes it. */
export function describeCheck(check: CheckInput): string {
  const terms = checkTerms(check);
  return terms ? `${check.kind}: ${terms}` : check.kind;
}
