import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { op } from "../../../worker/protocol/contract.ts";
import type { CheckInput, Json } from "../../sdk/index.ts";
import { Field, SelectField, TextField } from "../ui/fields.tsx";
import { parseValue, type Values, valueText } from "../ui/values.ts";

type Kind = CheckInput["kind"];

const TERMS: Record<Kind, string[]> = {
  review: ["criteria"],
  command: ["run", "timeoutSeconds"],
  fact: ["key", "op", "value", "failOn"],
  http: ["url", "status", "path", "op", "value"],
  state: ["key", "op", "value"],
  output: ["schema"],
};
const LABELS: Record<string, string> = {
  criteria: "Criteria",
  run: "Command",
  timeoutSeconds: "Timeout (s)",
  key: "Key",
  op: "Op",
  value: "Value",
  failOn: "Fail on (JSON list)",
  url: "URL",
  status: "Status",
  path: "Path",
  schema: "JSON Schema",
};
const PARSED = ["timeoutSeconds", "status", "value", "failOn", "schema"];

function Term({ name, term, value }: { name: string; term: string; value: Json | undefined }): ReactNode {
  const defaultValue = PARSED.includes(term) ? valueText(value) : (value as string | undefined);
  const props = { name: `${name}.${term}`, label: LABELS[term] ?? term, defaultValue };
  if (term === "op") return <SelectField {...props} options={["", ...op.options]} />;
  if (term === "criteria" || term === "run") return <TextField {...props} rows={1} className="line" />;
  return <Field {...props} />;
}

function CheckRow({ name, check, remove }: { name: string; check: CheckInput; remove: () => void }): ReactNode {
  const [kind, setKind] = useState(check.kind);
  return (
    <div className="check-row">
      <input type="hidden" name={`${name}.id`} value={check.id ?? ""} />
      <SelectField
        label="Kind"
        name={`${name}.kind`}
        options={Object.keys(TERMS)}
        value={kind}
        onChange={({ target }) => setKind(target.value as Kind)}
      />
      {TERMS[kind].map((term) => (
        <Term key={term} name={name} term={term} value={(check as Record<string, Json>)[term]} />
      ))}
      <button type="button" className="icon" aria-label="Remove this check" onClick={remove}>
        <X />
      </button>
    </div>
  );
}

export function ChecksField(props: { name: string; label: string; checks?: CheckInput[]; hint?: string }): ReactNode {
  const { name, label, checks = [], hint } = props;
  const [rows, setRows] = useState(checks.map((check, key) => ({ key, check })));
  const add = (): void => setRows([...rows, { key: (rows.at(-1)?.key ?? -1) + 1, check: { kind: "review" } }]);
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      {rows.map(({ key, check }) => (
        <div key={key}>
          <input type="hidden" name={name} value={`${name}.${key}`} />
          <CheckRow
            name={`${name}.${key}`}
            check={check}
            remove={() => setRows(rows.filter((row) => row.key !== key))}
          />
        </div>
      ))}
      <div className="line-up">
        <button type="button" onClick={add}>
          <Plus /> Add a check
        </button>
        {rows.length === 0 && <small>{hint}</small>}
      </div>
    </fieldset>
  );
}

export function readChecks(values: Values, name: string): CheckInput[] {
  return values.all(name).map((row) => {
    const kind = values.required(`${row}.kind`) as Kind;
    const terms = ["id", ...TERMS[kind]].flatMap((term) => {
      const text = values.text(`${row}.${term}`);
      return text === undefined ? [] : [[term, PARSED.includes(term) ? parseValue(text) : text]];
    });
    return { kind, ...Object.fromEntries(terms) };
  });
}
