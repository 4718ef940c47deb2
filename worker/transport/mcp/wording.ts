import type { OperationName } from "../../protocol/table.ts";
import type { Listing } from "./schema.ts";

// All that a model knows of the board is its instructions, these words and the replies.

/** For the tools whose summary takes too much for granted. */
export const DESCRIPTIONS: Partial<Record<OperationName, string>> = {
  claim: "Take the next task. The reply has its brief, and the allocation id that other tools take.",
  step: "Record one iteration, then obey the reply. Only a new value in `set` is progress; a note alone is not.",
  heartbeat: "Keep your task during a long step, or its lease lapses.",
  reread: "Get the brief again. After a no-op or an amendment, nothing else is allowed.",
  continue: "Only under a runner: have it start you again when you exit.",
  submit: "Hand in finished work. The task's checks decide whether it is done.",
  spawn: "Split your task into children, and give it back. When they close it is granted again, with their outputs.",
  release: "Give the task back unfinished. Without progress, this uses an attempt.",
  escalate: "Give the task up to a person, with a question if you have one. Do not wait for the answer.",
  propose: "File other work that you found. It does not become yours.",
  requestEffect: "Ask before you pay, send or change anything outside your workspace. Act only if `allowed`.",
  resume: "Get back the task that you hold, and your notes. Call it first.",
  verdict: "Judge the submitted work: one result for each pending review and command check in the brief.",
  resolve:
    "Decide an escalated task. To answer its question, choose `retry` and put the answer in `guidance`. " +
    "One that ran out of budget needs a larger `budget` too.",
  amend: "Change a task. A list given replaces the old one, and null clears a field. Its holder must re-read.",
  attention: "List what needs a decision. The reply says which tool decides each kind.",
  cancel: "Cancel an open task and its open descendants, for good. Tasks that depend on it are stranded.",
};

const CHECKS =
  "All must pass; a review by default. review: criteria. command: run. output: schema. fact or state: key, op, value. http: url.";

/** For a field of this name in any tool, at any depth. */
export const FIELD_WORDS: Record<string, string> = {
  checks: CHECKS,
  constraints: "Rules that every brief repeats word for word.",
  addConstraints: "Rules to add to those that it has.",
  dependsOn: "Tasks that must be done first.",
  assignee: "The only worker that may take it.",
  notBefore: "It is not granted until then.",
  dueAt: "It goes first among its priority, and is reported once late.",
  dedupKey: "Tasks with the same key are merged, so that only one runs.",
  needsOperator: "Only an operator may approve it.",
  reason: "Why, for the record.",
  checkId: "The check's id in the brief, such as c1.",
  happened: "False only if it certainly did not.",
};

const id = "Allocation id.";

/**
 * The fields of a worker's tools, whose list must stay small. The board takes the others too. A tool that is not
 * here lists all of its own.
 */
export const WORKER_FIELDS: Partial<Record<OperationName, Listing>> = {
  propose: {
    title: true,
    outcome: "What is true when it is done.",
    checks: { kind: true, criteria: true, run: true },
    scope: "Path globs that it may change.",
    lesson: true,
  },
  spawn: {
    id,
    tasks: { title: true, outcome: "What is true when it is done.", input: true },
    note: "What to do when they have closed.",
  },
  listTasks: {
    open: "Only unfinished ones.",
    parent: "Only this task's children.",
    q: "Words to search for.",
    page: "The last `nextPage`.",
  },
  listComments: { id: true, page: "The last `nextPage`." },
  claim: {
    taskId: "Only this task.",
    labels: true,
    project: true,
    leaseSeconds: true,
    waitSeconds: "Wait this long for work.",
  },
  step: {
    id,
    set: 'State that outlives you, such as {"testsPassing":41}. Null deletes a key.',
    changed: "Paths of the files that you changed.",
    note: true,
  },
  submit: { id, summary: "What you did, in words.", output: "The result, as JSON." },
  release: { id, note: "For whoever goes on.", retryAfterSeconds: "Only for an outage: it uses no attempt." },
  escalate: { id, note: "What you did, and what stopped you.", question: true },
  requestEffect: {
    id,
    target: "A path, or a name with a colon, such as payments:refunds.",
    onceKey: "For what must never happen twice, such as refund-1182. Use the same key on every try.",
  },
  inbox: { handledThrough: "The last message that you have dealt with.", waitSeconds: "Wait this long for mail." },
};
