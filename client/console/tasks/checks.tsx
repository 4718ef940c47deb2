import type { ReactNode } from "react";
import { checkTerms } from "../../../worker/protocol/check-text.ts";
import type { Check, CheckResult } from "../../sdk/index.ts";
import { Fold } from "../ui/fold.tsx";
import { Badge, Code, CodeBlock } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";

const TONES: Record<CheckResult["result"], string> = { pass: "good", fail: "bad", unverified: "warn", pending: "" };

/** A command's evidence is its output, which is folded away when it passed. */
export function Evidence({ result }: { result: CheckResult }): ReactNode {
  const { evidence, by, kind } = result;
  if (!evidence) return null;
  if (kind === "command")
    return (
      <Fold open={result.result !== "pass"} summary={<span className="muted">Output{by && `, from ${by}`}</span>}>
        <CodeBlock>{evidence}</CodeBlock>
      </Fold>
    );
  return (
    <div className="prose evidence">
      {by && <strong>{by}: </strong>}
      {kind === "review" ? <Markdown>{evidence}</Markdown> : evidence}
    </div>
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
                {check.kind === "review" ? (
                  checkTerms(check) || "A verifier passes it, with evidence."
                ) : (
                  <Code>{checkTerms(check)}</Code>
                )}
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
