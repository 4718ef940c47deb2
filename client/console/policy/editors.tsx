import type { ReactNode } from "react";
import { describeCheck } from "../../../worker/protocol/check-text.ts";
import { policy as policySchema } from "../../../worker/protocol/policy.ts";
import type { Budget, Check, DailyBudget } from "../../sdk/index.ts";
import { BudgetFields, readBudget } from "../tasks/budget.tsx";
import { ChecksField, readChecks } from "../tasks/checks-field.tsx";
import { CheckField, Field, ListField, SelectField } from "../ui/fields.tsx";
import { plural, usd } from "../ui/format.ts";
import { changesFrom, type Values } from "../ui/values.ts";
import type { Owner } from "./owners.ts";
import { LABELS, type Setting } from "./settings.ts";

/** How one setting is shown, edited and read back. */
export interface Editor {
  text: string;
  field: ReactNode;
  read: (values: Values) => unknown;
}

interface Named {
  name: string;
  label: string;
  hint?: string;
}

function dailyBudgetEditor({ name, label, hint }: Named, cap: DailyBudget | null): Editor {
  const limits = [cap?.usd !== undefined && usd(cap.usd), cap?.tokens !== undefined && plural(cap.tokens, "token")];
  const zone = cap ? (cap.timeZone ?? "UTC") : Intl.DateTimeFormat().resolvedOptions().timeZone;
  return {
    text: cap ? `${limits.filter(Boolean).join(", ")} (${zone})` : "no cap",
    field: (
      <fieldset key={name} className="field">
        <legend>{label}</legend>
        <div className="field-row">
          <Field label="USD a day" name={`${name}.usd`} type="number" min={0} step="any" defaultValue={cap?.usd} />
          <Field label="Tokens a day" name={`${name}.tokens`} type="number" min={0} defaultValue={cap?.tokens} />
          <Field label="Time zone" name={`${name}.timeZone`} defaultValue={zone} />
        </div>
        <small>{hint}</small>
      </fieldset>
    ),
    read: (values) => {
      const typed = { usd: values.number(`${name}.usd`), tokens: values.number(`${name}.tokens`) };
      const timeZone = values.text(`${name}.timeZone`)?.trim();
      if (typed.usd === undefined && typed.tokens === undefined) return null;
      return { ...typed, timeZone: cap && timeZone === zone ? cap.timeZone : timeZone };
    },
  };
}

/** The policy's budgets are changed measure by measure, where null removes one. A project's is replaced whole. */
function budgetEditor(named: Named, budget: Partial<Budget>, replaces: boolean): Editor {
  const read = (values: Values): object => {
    const changed = Object.entries(changesFrom(budget, readBudget(values, named.name)));
    return {
      ...budget,
      ...Object.fromEntries(changed.map(([measure, cap]) => [measure, replaces ? cap : (cap ?? null)])),
    };
  };
  const text = Object.entries(budget).map(([measure, cap]) => `${cap.toLocaleString("en")} ${measure}`);
  return {
    text: text.join(", ") || "the board's",
    field: <BudgetFields key={named.name} {...named} budget={budget} />,
    read,
  };
}

export function editorOf(name: Setting, { settings, schemas, project }: Owner): Editor {
  const value = settings[name];
  const schema = schemas[name];
  // In a form, null is an empty box.
  const field = { name, label: LABELS[name], hint: schema?.description?.replace(/\bnull\b/, "blank") };
  const nullable = schema?.safeParse(null).success;
  if (name === "dailyBudget") return dailyBudgetEditor(field, value as DailyBudget | null);
  if (name === "defaultBudget" || name === "maxBudget") return budgetEditor(field, value as Budget, project !== null);
  if (name === "approval")
    return {
      text: String(value),
      field: (
        <SelectField key={name} {...field} options={policySchema.shape.approval.options} defaultValue={String(value)} />
      ),
      read: (values) => values.text(name),
    };
  if (name === "defaultChecks") {
    const checks = (value ?? []) as Check[];
    return {
      text: checks.map(describeCheck).join("\n") || "the board's",
      field: <ChecksField key={name} {...field} checks={checks} />,
      read: (values) => (nullable && values.all(name).length === 0 ? null : readChecks(values, name)),
    };
  }
  if (Array.isArray(value))
    return {
      text: value.join(name === "webhookKinds" ? ", " : "\n") || "none",
      field: <ListField key={name} {...field} items={value} />,
      read: (values) => values.all(name),
    };
  if (typeof value === "boolean")
    return {
      text: value ? "yes" : "no",
      field: <CheckField key={name} {...field} defaultChecked={value} />,
      read: (values) => values.flag(name),
    };
  const amount = value as number | null;
  return {
    text: amount?.toLocaleString("en") ?? "no cap",
    field: <Field key={name} {...field} type="number" min={1} required={!nullable} defaultValue={amount ?? ""} />,
    read: (values) => values.number(name) ?? null,
  };
}
