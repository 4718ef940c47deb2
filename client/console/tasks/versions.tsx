import { diffArrays } from "diff";
import type { ReactNode } from "react";
import { describeCheck } from "../../../worker/protocol/check-text.ts";
import type { Contract } from "../../sdk/index.ts";
import { usePages } from "../board/reads.ts";
import { reveal } from "../ui/format.ts";
import { numbered, Section } from "../ui/layout.tsx";
import { Paged } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";

/** Past this many changed lines, a diff shows one version removed and the other added. */
const LONGEST_EDIT = 500;

function linesOf(contract: Contract): string[] {
  return [
    ...contract.outcome.split("\n").map((line) => `outcome: ${line}`),
    ...contract.constraints.map((constraint) => `constraint: ${constraint}`),
    ...contract.checks.map((check) => `check ${check.id}, ${describeCheck(check)}`),
    ...Object.entries(contract.budget).map(([measure, cap]) => `budget ${measure}: ${cap}`),
    ...contract.scope.map((entry) => `scope: ${entry}`),
    ...contract.watch.map((key) => `watch: ${key}`),
    ...contract.protect.map((glob) => `protect: ${glob}`),
    ...contract.mayChange.map((glob) => `may change: ${glob}`),
    ...Object.entries(contract.once).map(([target, key]) => `once: ${target} as ${key}`),
    ...(contract.input === null ? [] : [`input: ${JSON.stringify(contract.input)}`]),
  ];
}

function Diff({ before, after }: { before?: Contract; after: Contract }): ReactNode {
  const [old, now] = [linesOf(before ?? after), linesOf(after)];
  const parts = diffArrays(old, now, { maxEditLength: LONGEST_EDIT }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  const shown = before ? parts.filter(({ added, removed }) => added || removed) : parts;
  if (shown.length === 0) return <p className="muted">The terms are the same. Only the task's other fields changed.</p>;
  return (
    <div className="terms">
      {numbered(shown).map(([key, { value, added, removed }]) => {
        const [Tag, sign] = added
          ? (["ins", "+"] as const)
          : removed
            ? (["del", "−"] as const)
            : (["div", " "] as const);
        return <Tag key={key}>{value.map((line) => `${sign} ${reveal(line)}`).join("\n")}</Tag>;
      })}
    </div>
  );
}

export function Versions({ id }: { id: number }): ReactNode {
  const pages = usePages("listContracts", { id }, (reply) => reply.contracts);
  return (
    <Paged pages={pages} empty={null}>
      {(contracts) =>
        contracts.map((contract, index) => (
          <Section
            key={contract.version}
            title={`Version ${contract.version}, by ${contract.author}`}
            aside={<Ago time={contract.at} />}
          >
            {contract.reason && <p className="prose">{contract.reason}</p>}
            <Diff before={contracts[index - 1]} after={contract} />
          </Section>
        ))
      }
    </Paged>
  );
}
