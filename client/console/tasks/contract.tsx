import type { ReactNode } from "react";
import type { Json, Task } from "../../sdk/index.ts";
import { Badge, Code, CodeBlock, numbered, Section } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Checks } from "./checks.tsx";

export function Codes({ items }: { items: string[] }): ReactNode {
  return (
    <span className="inline">
      {numbered(items).map(([key, item]) => (
        <Code key={key}>{item}</Code>
      ))}
    </span>
  );
}

export function JsonSection({ title, value }: { title: string; value: Json }): ReactNode {
  if (value === null) return null;
  return (
    <Section title={title}>
      <CodeBlock>{JSON.stringify(value, null, 2)}</CodeBlock>
    </Section>
  );
}

interface TermsProps {
  task: Task;
  inherited?: string[];
  withoutChecks?: boolean;
}

export function ContractTerms({ task, inherited = [], withoutChecks }: TermsProps): ReactNode {
  const { outcome, constraints, checks, scope, protect, mayChange, once, input } = task.contract;
  const lists = {
    Scope: scope,
    Protected: protect,
    "Checks that it may change": mayChange,
    "Once only": Object.entries(once).map(([target, key]) => `${target} as ${key}`),
  };
  return (
    <>
      {(outcome !== task.title || withoutChecks) && (
        <Section title="Outcome">
          <Markdown>{outcome}</Markdown>
        </Section>
      )}
      {inherited.length + constraints.length > 0 && (
        <Section title="Constraints">
          <ul className="bullets">
            {numbered([...inherited, ...constraints]).map(([index, constraint]) => (
              <li key={index} className="prose">
                {constraint} {index < inherited.length && <Badge>inherited</Badge>}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <JsonSection title="Input" value={input} />
      {!withoutChecks && (
        <Section title="Checks">
          <Checks checks={checks} results={task.verification?.checks} />
        </Section>
      )}
      {Object.entries(lists)
        .filter(([, items]) => items.length > 0)
        .map(([title, items]) => (
          <Section key={title} title={title}>
            <Codes items={items} />
          </Section>
        ))}
    </>
  );
}
