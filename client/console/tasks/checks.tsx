import type { ReactNode } from "react";
import type { Check, CheckResult } from "../../sdk/index.ts";
import { Badge, Code } from "../ui/layout.tsx";

const TONES: Record<CheckResult["result"], string> = { pass: "good", fail: "bad", unverified: "warn", pending: "" };

/** A check's terms on one line, with none left out: this is what an operator approves. */
export function describeCheck(check: Check): string {
  if (check.kind === "review") return check.criteria ?? "A verifier passes it, with evidence.";
  if (check.kind === "command") return check.run + (check.timeoutSeconds ? ` (within ${check.timeoutSeconds}s)` : "");
  if (check.kind === "output") return JSON.stringify(check.schema);
  const compared = check.op || check.value !== undefined ? [check.op ?? "eq", JSON.stringify(check.value)] : [];
  const parts =
    check.kind === "http"
      ? ["GET", check.url, check.status && `→ ${check.status}`, check.path, ...compared]
      : [check.key, ...compared, check.kind === "fact" && check.failOn && `fails on ${JSON.stringify(check.failOn)}`];
  return parts.filter(Boolean).join(" ");
}

export function Evidence({ result }: { result: CheckResult }): ReactNode {
  if (!result.evidence) return null;
  return (
    <p className="prose evidence">
      {result.by && <strong>{result.by}: </strong>}
      {result.evidence}
    </p>
  );
}

export function ResultBadge({ result }: Pick<CheckResult, "result">): ReactNode {
  return <Badge tone={TONES[result]}>{result}</Badge>;
}

export function Checks({ checks, results = [] }: { checks: Check[]; results?: CheckResult[] }): ReactNode {
  return (
    <ul className="rows">
      {checks.map((check) => {
        const result = results.find(({ id, kind }) => id === check.id && kind === check.kind);
        return (
          <li key={check.id}>
            <div className="line-up">
              <Badge>{check.kind}</Badge>
              <span className="prose grow">
                {check.kind === "review" ? describeCheck(check) : <Code>{describeCheck(check)}</Code>}
              </span>
              {result && <ResultBadge result={result.result} />}
            </div>
            {result && <Evidence result={result} />}
          </li>
        );
      })}
    </ul>
  );
}
