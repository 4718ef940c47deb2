import type { Budget } from "../protocol/contract.ts";
import type { Policy, PolicyChange } from "../protocol/policy.ts";
import { refuseField } from "./refusal.ts";
import { admitChecks } from "./work/checks.ts";

function changeBudget(current: Budget, change: PolicyChange["maxBudget"]): Budget {
  return Object.fromEntries(Object.entries({ ...current, ...change }).filter(([, value]) => value !== null)) as Budget;
}

function expectHost(host: string, index: number): void {
  const url = URL.parse(`http://${host}`);
  const spelled = host.toLowerCase();
  if (url && !host.includes("*") && (spelled === url.hostname || spelled === `${url.hostname}:${url.port || 80}`))
    return;
  refuseField("invalid", `httpHosts.${index}`, "write one host, as api.example.com or api.example.com:8443.");
}

export function changePolicy(current: Policy, change: PolicyChange): Policy {
  const policy = {
    ...current,
    ...change,
    defaultBudget: changeBudget(current.defaultBudget, change.defaultBudget),
    maxBudget: changeBudget(current.maxBudget, change.maxBudget),
  };
  admitChecks(policy.defaultChecks, policy, "defaultChecks");
  change.httpHosts?.forEach(expectHost);
  return policy;
}
