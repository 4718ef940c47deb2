import { type OperationName, operations } from "../protocol/table.ts";
import type { Actor } from "./model.ts";
import { refuse } from "./refusal.ts";

/** The writes that let an agent put down what it holds. Any other, a later release's too, stops with the pause. */
const WHILE_PAUSED: readonly OperationName[] = [
  "claim",
  "step",
  "heartbeat",
  "attach",
  "reread",
  "continue",
  "submit",
  "release",
  "escalate",
  "reportHalt",
  "reportSpend",
  "saveNotes",
  "saveCursor",
  "inbox",
  "sendMessage",
];

/** Refuses a paused agent's effects and decisions, whatever its role. Its claims are answered, and get nothing. */
export function expectNotPaused({ name, role, status }: Actor, operation: OperationName): void {
  if (status !== "paused" || operations[operation].method === "GET" || WHILE_PAUSED.includes(operation)) return;
  // What a worker did before the pause must still be recorded, and neither call of its own decides anything.
  if (role === "worker" && (operation === "settleEffect" || operation === "comment")) return;
  refuse("forbidden", `${name} is paused, and may not call ${operation}.`, {
    reason: "paused",
    hint: "Release what you hold, and stop until an operator unpauses you.",
  });
}
