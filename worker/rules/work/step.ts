import type { Directive, StepReply } from "../../protocol/allocations.ts";
import type { Json } from "../../protocol/common.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { normalizeTarget } from "../../protocol/scope.ts";
import type { Input } from "../../protocol/table.ts";
import type { TracedStep } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow, LoadedTask } from "../model.ts";
import { refuseField } from "../refusal.ts";
import { budgetLeft, moneyWarnings } from "../tasks/budget.ts";
import { escalate } from "../tasks/lifecycle.ts";
import { byteLength, clip, fingerprint, iso, own, same, unique } from "../values.ts";
import { renew } from "./leases.ts";
import { expectInScope, expectWithinPolicy, type MutationWindow, wouldPass } from "./mutations.ts";
import { brakeSpending } from "./spending.ts";

const STEPS_TRACED = 8;
const ITEMS_TRACED = 10;
const BASELINE_KEYS = 20;

type StepInput = Omit<Input<"step">, "id">;

/** What the task has never held before: marks of the values just sent, and of its watched facts. */
export interface SeenValues {
  state: ReadonlySet<string>;
  facts: readonly string[];
}

export interface StepOutcome {
  reply: Omit<StepReply, "unread">;
  mutations: number;
  /** Marks to remember, so that these values are never progress again. */
  seen: string[];
}

/** The mark by which the board remembers that each key held its value. A deletion has none. */
export function stateMarks(set: Record<string, Json> = {}): Map<string, string> {
  const written = Object.entries(set).filter(([, value]) => value !== null);
  return new Map(written.map(([key, value]) => [key, fingerprint([key, value])]));
}

function applySet(state: Record<string, Json>, set: Record<string, Json>): Record<string, Json> {
  const next = Object.fromEntries(Object.entries({ ...state, ...set }).filter(([, value]) => value !== null));
  if (byteLength(next) > LIMITS.stateBytes)
    refuseField("over_limit", "set", `state may hold ${LIMITS.stateBytes} bytes.`);
  return next;
}

/** Each value in a baseline is a row written, and no budget counts it. */
function expectSmallBaseline({ baseline = {}, set = {} }: StepInput): void {
  const keys = Object.keys(baseline).length;
  if (keys > Object.keys(set).length) refuseField("invalid", "baseline", "may hold no more keys than `set`.");
  if (keys > BASELINE_KEYS) refuseField("over_limit", "baseline", `may hold ${BASELINE_KEYS} keys.`);
}

function traceOf(draft: Draft, task: LoadedTask, input: StepInput, progress: boolean): TracedStep {
  const written = Object.entries(input.set ?? {}).slice(0, ITEMS_TRACED);
  return {
    step: task.steps,
    at: iso(draft.now),
    agent: draft.actor.name,
    progress,
    set: Object.fromEntries(written.map(([key, value]) => [clip(key, 100), clip(JSON.stringify(value), 120)])),
    changed: (input.changed ?? []).slice(0, ITEMS_TRACED).map((path) => clip(path, 200)),
    note: input.note && clip(input.note, 300),
    spent: input.spent,
  };
}

/** Counts a step and applies the no-op streak rule. `set` holds only the keys that changed. */
export function countStep(
  draft: Draft,
  allocation: AllocationRow,
  input: StepInput,
  set: Record<string, Json>,
  progress: boolean,
): void {
  const task = draft.task(allocation.taskId);
  task.steps += 1;
  task.noops = progress ? 0 : task.noops + 1;
  task.recentSteps = [...task.recentSteps, traceOf(draft, task, input, progress)].slice(-STEPS_TRACED);
  const { changed = [], note } = input;
  draft.log("step.recorded", task, { allocationId: allocation.id, step: task.steps, set, changed, note, progress });
  renew(draft, allocation);
  if (progress) allocation.progressed = true;
  else if (task.noops < task.budget.noops)
    allocation.rereadReason = "Your last step made no progress: nothing watched took a new value.";
  else escalate(draft, task, "noop_streak", `${task.noops} steps in a row made no progress.`);
}

export function direct(draft: Draft, allocation: AllocationRow): { directive: Directive; reason?: string } {
  const task = draft.task(allocation.taskId);
  if (allocation.endedAt !== null) return { directive: "stop", reason: task.escalation?.detail };
  if (allocation.rereadReason !== null) return { directive: "reread", reason: allocation.rereadReason };
  const left = budgetLeft(draft, task);
  const usedUp = (["steps", "mutations", "seconds", "tokens", "usd"] as const).find((measure) => left[measure] === 0);
  if (usedUp) return { directive: "finish", reason: `The ${usedUp} budget is used up: submit or escalate.` };
  return { directive: "continue" };
}

function replyTo(draft: Draft, allocation: AllocationRow, applied: boolean, progress: boolean): StepOutcome["reply"] {
  const task = draft.task(allocation.taskId);
  brakeSpending(draft, task);
  const warnings = moneyWarnings(draft, task);
  return {
    ...direct(draft, allocation),
    applied,
    progress,
    noopStreak: task.noops,
    left: budgetLeft(draft, task),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

export function takeStep(
  draft: Draft,
  allocation: AllocationRow,
  input: StepInput,
  known: {
    marks: ReadonlyMap<string, string>;
    baseline: readonly string[];
    novelty: SeenValues;
    window: MutationWindow;
  },
): StepOutcome {
  const task = draft.task(allocation.taskId);
  const entries = Object.entries(input.set ?? {}).filter(([key, value]) => !same(own(task.state, key) ?? null, value));
  const set = Object.fromEntries(entries);
  const changed = unique((input.changed ?? []).map(normalizeTarget));
  expectSmallBaseline(input);
  const mutations = entries.length + changed.length;
  expectWithinPolicy(draft, known.window, mutations);
  expectInScope(draft, task, "changed", changed);
  const state = entries.length > 0 ? applySet(task.state, set) : task.state;

  const passed = wouldPass(task, { steps: 1, mutations });
  if (passed) {
    escalate(draft, task, "budget", passed);
    return { reply: replyTo(draft, allocation, false, false), mutations: 0, seen: [] };
  }

  const novel = entries.filter(([key]) => {
    const mark = known.marks.get(key);
    return mark !== undefined && known.novelty.state.has(mark) && !known.baseline.includes(mark);
  });
  const watched = (key: string): boolean =>
    task.watch.length === 0 || (!key.startsWith("fact:") && task.watch.includes(key));
  const progress = known.novelty.facts.length > 0 || novel.some(([key]) => watched(key));
  // A value is remembered once it is replaced. Until then the state itself shows that writing it again is no change.
  const replaced = stateMarks(Object.fromEntries(entries.map(([key]) => [key, own(task.state, key) ?? null])));
  task.state = state;
  task.mutations += mutations;
  countStep(draft, allocation, { ...input, changed }, set, progress);
  const baseline = known.baseline.filter((mark) => known.novelty.state.has(mark));
  const seen = [...replaced.values(), ...baseline, ...known.novelty.facts];
  return { reply: replyTo(draft, allocation, true, progress), mutations, seen };
}
