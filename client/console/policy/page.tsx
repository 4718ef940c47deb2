import type { ReactNode } from "react";
import { policy as policySchema } from "../../../worker/protocol/policy.ts";
import type { Check, Input, Policy } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { BudgetFields, readBudget } from "../tasks/budget.tsx";
import { describeCheck } from "../tasks/checks.tsx";
import { ChecksField, readChecks } from "../tasks/checks-field.tsx";
import { Actions } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { CheckField, Field, ListField, SelectField } from "../ui/fields.tsx";
import { Page, Properties } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { changesFrom, type Values } from "../ui/values.ts";
import { Maintenance } from "./maintenance.tsx";
import { SETTINGS, type Setting, type Topic } from "./settings.ts";

const TOPICS = Map.groupBy(Object.keys(SETTINGS) as Setting[], (name) => SETTINGS[name][0]);

/** How one setting is shown, edited and read back. */
interface Editor {
  text: string;
  field: ReactNode;
  read: (values: Values) => unknown;
}

function editorOf(name: Setting, policy: Policy): Editor {
  const [, label, hint] = SETTINGS[name];
  const field = { name, label, hint };
  if (name === "approval") {
    const options = policySchema.shape.approval.options;
    return {
      text: policy[name],
      field: <SelectField key={name} {...field} options={options} defaultValue={policy[name]} />,
      read: (values) => values.text(name),
    };
  }
  if (name === "defaultChecks") {
    const text = policy[name].map((check) => `${check.kind}: ${describeCheck(check as Check)}`).join("\n");
    return {
      text,
      field: <ChecksField key={name} {...field} checks={policy[name]} />,
      read: (values) => readChecks(values, name),
    };
  }
  if (name === "defaultBudget" || name === "maxBudget") {
    const read = (values: Values): object => {
      const changed = Object.entries(changesFrom(policy[name], readBudget(values, name)));
      return { ...policy[name], ...Object.fromEntries(changed.map(([measure, cap]) => [measure, cap ?? null])) };
    };
    const text = Object.entries(policy[name])
      .map(([measure, cap]) => `${cap.toLocaleString("en")} ${measure}`)
      .join(", ");
    return { text, field: <BudgetFields key={name} {...field} budget={policy[name]} />, read };
  }
  const value = policy[name];
  if (Array.isArray(value))
    return {
      text: value.join("\n") || "none",
      field: <ListField key={name} {...field} items={value} />,
      read: (values) => values.all(name),
    };
  if (typeof value === "boolean")
    return {
      text: value ? "yes" : "no",
      field: <CheckField key={name} {...field} defaultChecked={value} />,
      read: (values) => values.flag(name),
    };
  return {
    text: value?.toLocaleString("en") ?? "no cap",
    field: (
      <Field key={name} {...field} type="number" min={1} required={name !== "maxActive"} defaultValue={value ?? ""} />
    ),
    read: (values) => values.number(name) ?? null,
  };
}

function TopicCard({ topic, names, policy }: { topic: Topic; names: Setting[]; policy: Policy }): ReactNode {
  const { can } = useViewer();
  const editors = names.map((name) => ({ name, ...editorOf(name, policy) }));
  const save = async (values: Values): Promise<string> => {
    const typed = Object.fromEntries(editors.map(({ name, read }) => [name, read(values)]));
    await board.updatePolicy(changesFrom(policy, typed) as Input<"updatePolicy">);
    return "Saved the policy.";
  };
  const dialog = (
    <FormDialog title={topic} submit="Save" wide onSubmit={save}>
      {editors.map(({ field }) => field)}
    </FormDialog>
  );
  return (
    <section className="card stack" aria-label={topic}>
      <div className="line-up">
        <h2 className="grow">{topic}</h2>
        <Actions actions={[can("updatePolicy") && { label: "Edit", run: () => openDialog(dialog) }]} />
      </div>
      <Properties of={Object.fromEntries(editors.map(({ name, text }) => [SETTINGS[name][1], text]))} />
    </section>
  );
}

export function PolicyPage(): ReactNode {
  return (
    <Page title="Policy">
      <Loaded query={useRead("getPolicy", {})}>
        {({ policy }) => (
          <div className="cards settings">
            {[...TOPICS].map(([topic, names]) => (
              <TopicCard key={topic} {...{ topic, names, policy }} />
            ))}
            <Maintenance />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
