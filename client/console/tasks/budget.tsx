import type { ReactNode } from "react";
import type { Budget, Spent } from "../../sdk/index.ts";
import { Field } from "../ui/fields.tsx";
import { count, duration, usd } from "../ui/format.ts";
import type { Values } from "../ui/values.ts";

export type Measure = keyof Spent;

const MEASURES: Record<Measure, { label: string; show: (value: number) => string }> = {
  steps: { label: "Steps", show: count },
  mutations: { label: "Mutations", show: count },
  seconds: { label: "Seconds", show: duration },
  attempts: { label: "Attempts", show: count },
  noops: { label: "No-ops", show: count },
  tokens: { label: "Tokens", show: count },
  usd: { label: "USD", show: usd },
};
const ALL = Object.keys(MEASURES) as Measure[];
const WARN_AT = 0.8;

interface BarProps {
  label: string;
  used: number;
  cap?: number;
  show: (value: number) => string;
}

export function Bar({ label, used, cap, show }: BarProps): ReactNode {
  const share = cap ? used / cap : 0;
  return (
    <div className={`bar ${share >= 1 ? "bad" : share >= WARN_AT ? "warn" : ""}`}>
      <span>{label}</span>
      <span>{cap ? `${show(used)} / ${show(cap)}` : show(used)}</span>
      <i className={cap ? undefined : "uncapped"}>
        <i style={{ width: `${Math.min(1, share) * 100}%` }} />
      </i>
    </div>
  );
}

export function BudgetBar({ measure, used, cap }: { measure: Measure; used: number; cap?: number }): ReactNode {
  const { label, show } = MEASURES[measure];
  return <Bar label={measure === "seconds" ? "Time" : label} {...{ used, cap, show }} />;
}

export function BudgetBars(props: { budget: Budget; spent: Spent; measures?: Measure[] }): ReactNode {
  const { budget, spent, measures = ALL } = props;
  return (
    <div className="bars">
      {measures.map((measure) => (
        <BudgetBar key={measure} measure={measure} used={spent[measure]} cap={budget[measure]} />
      ))}
    </div>
  );
}

interface BudgetFieldsProps {
  name: string;
  label: string;
  budget?: Partial<Budget>;
  /** What applies to a field that is left blank. */
  otherwise?: Partial<Budget>;
}

export function BudgetFields({ name, label, budget, otherwise }: BudgetFieldsProps): ReactNode {
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className="field-row narrow">
        {ALL.map((measure) => (
          <Field
            key={measure}
            label={MEASURES[measure].label}
            name={`${name}.${measure}`}
            type="number"
            min={0}
            step={measure === "usd" ? "any" : 1}
            defaultValue={budget?.[measure]}
            placeholder={otherwise?.[measure]?.toString()}
          />
        ))}
      </div>
    </fieldset>
  );
}

export function readBudget(values: Values, name: string): Partial<Budget> {
  return Object.fromEntries(ALL.map((measure) => [measure, values.number(`${name}.${measure}`)]));
}

/** The totals that were typed and that differ from `before`, if there are any. */
export function readBudgetChange(values: Values, before: Partial<Budget> = {}): Partial<Budget> | undefined {
  const changed = Object.entries(readBudget(values, "budget")).filter(
    ([measure, value]) => value !== undefined && value !== before[measure as Measure],
  );
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}
