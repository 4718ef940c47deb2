import { beforeAll, expect, test } from "vitest";
import { bundle, describeFailure, OPERATIONS_PER_SEED, simulate } from "./harness.ts";
import { MUTANTS } from "./mutants.ts";

const SEEDS = [1, 2];
const FAULTS = [
  "D1 failed before a batch",
  "D1 failed after a commit",
  "a guard stopped a commit",
  "a request was lost",
  "a reply was lost",
  "a request was repeated",
  "a request stalled",
  "a holder stalled",
  "a task was refiled",
  "a key was reused",
  "a decision came late",
];
const OUTCOMES = [
  "task.done",
  "task.merged",
  "task.escalated",
  "effect.settled",
  "schedule.filed",
  "a daily budget was spent",
  "a task was pruned",
  "spawn: ok",
  "step: allocation_ended",
];
// A loaded machine runs these many times slower than an idle one.
const limits = { timeout: 900_000 };

let board;
beforeAll(async () => {
  board = await bundle();
});

test.for(SEEDS)(
  "under faults the board keeps its promises, and then every task ends: seed %i",
  limits,
  async (seed) => {
    const run = await simulate(board, { seed, operations: OPERATIONS_PER_SEED });
    if (run.failure) expect.fail(describeFailure(run, OPERATIONS_PER_SEED));
    expect(Object.keys(run.counts)).toEqual(expect.arrayContaining([...FAULTS, ...OUTCOMES]));
  },
);

test("a seed replays its run, event for event", limits, async () => {
  const first = await simulate(board, { seed: 3, operations: 150 });
  expect(await simulate(board, { seed: 3, operations: 150 })).toEqual(first);
});

test.for(Object.keys(MUTANTS))("the simulation fails on a board without its %s check", limits, async (name) => {
  const mutant = await bundle(MUTANTS[name]);
  const only = MUTANTS[name].breaks;
  // Any change to the board gives a seed another history, so this tries a few.
  let failure;
  for (let seed = 1; seed <= 5 && !failure; seed += 1)
    ({ failure } = await simulate(mutant, { seed, operations: OPERATIONS_PER_SEED, only }));
  expect(failure?.promise).toBe(only);
});
