import type { Check, CheckInput, CheckResult } from "../../protocol/contract.ts";
import type { Policy } from "../../protocol/policy.ts";
import { factKeyFault, resolveFactKey, workerChoosesFact } from "../facts.ts";
import type { Facts, TaskRow } from "../model.ts";
import { refuseField } from "../refusal.ts";
import { clip, fingerprint, own, same } from "../values.ts";
import { comparisonFault, describeValue, matches } from "./compare.ts";
import { outputFaults, schemaFault } from "./output-schema.ts";

const EVIDENCE_CHARS = 2_000;

export type HttpCheck = Extract<Check, { kind: "http" }>;

/** What a check demands, whatever it is called. */
export function checkKey({ id: _id, ...demand }: CheckInput): string {
  return fingerprint(demand);
}

export function httpChecks(checks: Check[]): HttpCheck[] {
  return checks.filter((check) => check.kind === "http");
}

export function forVerifier({ kind }: Pick<Check, "kind">): boolean {
  return kind === "review" || kind === "command";
}

function workerControls(check: CheckInput): boolean {
  return check.kind === "state" || check.kind === "output" || (check.kind === "fact" && workerChoosesFact(check.key));
}

function expectSound(check: CheckInput, field: string): void {
  const compares = check.kind === "fact" || check.kind === "state" || (check.kind === "http" && readsBody(check));
  const valueFault = compares && comparisonFault(check);
  if (valueFault) refuseField("invalid", `${field}.value`, valueFault);
  const keyFault = check.kind === "fact" && factKeyFault(check.key);
  if (keyFault) refuseField("invalid", `${field}.key`, keyFault);
  const unusable = check.kind === "output" && schemaFault(check.schema);
  if (unusable) refuseField("invalid", `${field}.schema`, unusable);
  const url = check.kind === "http" && new URL(check.url);
  if (url && (url.username || url.password))
    refuseField("invalid", `${field}.url`, "a brief shows it, so it cannot hold credentials.");
}

export function readsBody(check: Omit<HttpCheck, "id">): boolean {
  return check.path !== undefined || check.op !== undefined || check.value !== undefined;
}

/** Validates a contract's checks and gives each an id. */
export function admitChecks(inputs: CheckInput[], policy: Pick<Policy, "allowSelfAttested">, field: string): Check[] {
  if (!policy.allowSelfAttested && inputs.every(workerControls)) {
    refuseField("self_attested", field, "the worker controls every one of these checks.", {
      hint: "Add a review, command, http or fact check. Or an operator trusts workers, with the policy allowSelfAttested.",
    });
  }
  if (inputs.filter(({ kind }) => kind === "output").length > 1)
    refuseField("invalid", field, "give one output check. Its schema can join several with allOf.");
  const taken = new Set<string>();
  for (const [index, input] of inputs.entries()) {
    expectSound(input, `${field}.${index}`);
    if (input.id === undefined) continue;
    if (taken.has(input.id)) refuseField("invalid", `${field}.${index}.id`, `${input.id} is used twice.`);
    taken.add(input.id);
  }
  return inputs.map(({ id, ...demand }, index) => {
    let number = index + 1;
    while (id === undefined && taken.has(`c${number}`)) number += 1;
    taken.add(id ?? `c${number}`);
    return { id: id ?? `c${number}`, ...demand };
  });
}

/** Commands that no operator has listed in the policy, and that were not already in the contract. */
export function unvettedCommands(checks: CheckInput[], policy: Policy, existing: Check[] = []): string[] {
  const commands = (list: CheckInput[]): string[] =>
    list.flatMap((check) => (check.kind === "command" ? check.run : []));
  const vetted = [...policy.allowedCommands, ...commands(policy.defaultChecks), ...commands(existing)];
  return commands(checks).filter((run) => !vetted.includes(run));
}

function judgeFact(
  check: Extract<Check, { kind: "fact" }>,
  task: TaskRow,
  facts: Facts,
): Pick<CheckResult, "result" | "evidence"> {
  const key = resolveFactKey(check.key, task);
  if (key === undefined) {
    return {
      result: "fail",
      evidence: `The state must give ${check.key} a string or number, with no slash, for each placeholder.`,
    };
  }
  const actual = facts.get(key);
  const evidence = describeValue(`Fact ${key}`, actual, check);
  if (actual !== undefined && check.failOn?.some((value) => same(value, actual))) return { result: "fail", evidence };
  return { result: matches(actual, check) ? "pass" : "pending", evidence };
}

function judgeOutput(schema: object, { output }: TaskRow): Pick<CheckResult, "result" | "evidence"> {
  const faults = outputFaults(schema, output);
  if (faults.length === 0) return { result: "pass", evidence: "The output fits its schema." };
  const evidence = output === null ? "The submit gave no `output`, and the schema needs one." : faults.join("\n");
  return { result: "fail", evidence: clip(evidence, EVIDENCE_CHARS) };
}

/** The board's own judgement of a state, output or fact check. Others keep `earlier`, or are pending. */
export function judgeCheck(check: Check, task: TaskRow, facts: Facts, earlier?: CheckResult): CheckResult {
  const { id, kind } = check;
  if (check.kind === "fact") return { id, kind, ...judgeFact(check, task, facts) };
  // The output cannot change while it is being verified.
  if (check.kind === "output") return earlier ?? { id, kind, ...judgeOutput(check.schema, task) };
  if (check.kind !== "state") return earlier ?? { id, kind, result: "pending", evidence: "" };
  const actual = own(task.state, check.key);
  return {
    id,
    kind,
    result: matches(actual, check) ? "pass" : "fail",
    evidence: describeValue(`State ${check.key}`, actual, check),
  };
}

/** The checks that fail on the task's own state or output, which its worker can still mend. */
export function stateFailures(task: TaskRow): CheckResult[] {
  return task.checks.map((check) => judgeCheck(check, task, new Map())).filter(({ result }) => result === "fail");
}

export function describeResults(results: CheckResult[]): string {
  return results.map(({ id, evidence }) => `${id}: ${evidence || "pending"}`).join("\n");
}
