import type { ProblemCode } from "../../protocol/problems.ts";
import type { Input, OperationName } from "../../protocol/table.ts";

/** What a reader of the API should know of an operation, beyond its summary. */
export interface Lesson<Example> {
  about: string;
  /** A whole input, path fields included. */
  example: Example;
  /** The refusals that its method, path and fields do not imply. */
  refuses?: ProblemCode[];
}

export const INTRODUCTION = `A board that hands tasks to agents, and keeps the goal, the brakes and the word "done" out of their reach.

**A worker's loop**

1. \`resume\` gives back what you held before a crash.
2. \`claim\` gives an allocation and a brief. The allocation is your lease, and its id goes in every later call.
3. \`step\` saves state and renews the lease. Obey its \`directive\`. During a long step, call \`heartbeat\`.
4. End with \`submit\`, \`spawn\`, \`release\` or \`escalate\`. Only the task's checks make it done.

**Everywhere**

- Send \`Authorization: Bearer TOKEN\`. An operator makes tokens with \`createAgent\`.
- Send a new \`Idempotency-Key\` with each write, and the same one again after a 5xx or a lost reply.
- A refusal is a problem document. Act on its \`code\`; its \`hint\` says what to do next.
- Null for an optional field counts as absent, unless the field is nullable: there it clears. An unknown field is refused.
- An integer past 2^53 is refused, since it would be rounded. Send it as a string.
- Replies may gain fields and enum values. Ignore those that you do not know.`;

const FILES_TASKS: ProblemCode[] = ["not_found", "wrong_status", "cycle", "self_attested"];
const ifMatch = "1.0.Zm9yIGRvY3";
const checksum = "5f".repeat(32);
const source = { system: "jira", id: "SHOP-7" };
const table = { name: "facts", columns: ["key", "value"] };

export const LESSONS: { [Name in OperationName]?: Lesson<Input<Name>> } = {
  createAgent: {
    about: "The token is shown once, and only its hash is stored. Give each running agent its own.",
    example: { name: "anna", role: "worker", skills: ["de"] },
  },
  listAgents: { about: "Revoked agents are listed too.", example: { role: "worker" } },
  whoami: { about: "A cheap way to test a token.", example: {} },
  updateAgent: {
    about: "A list given replaces the old one.",
    example: { name: "anna", skills: ["de", "en"] },
    refuses: ["wrong_status"],
  },
  rotateToken: { about: "The old token stops working at once.", example: { name: "anna" }, refuses: ["wrong_status"] },
  revokeAgent: {
    about: "Its tasks go back to the queue, and its name stays taken.",
    example: { name: "anna" },
    refuses: ["wrong_status"],
  },
  listSessions: { about: "A session is one browser, signed in as an agent.", example: {} },
  endSession: { about: "Use it for a lost device.", example: { id: "q3Jx0bWv" } },
  getPolicy: { about: "The policy holds the board's defaults and limits.", example: {} },
  updatePolicy: {
    about: "Other fields stay as they are. A list given replaces the old one.",
    example: { approval: "none", defaultBudget: { usd: 2 } },
    refuses: ["self_attested"],
  },
  propose: {
    about: "By default a worker's proposal waits for approval, and anyone else's is queued at once.",
    example: {
      title: "Triage a ticket",
      input: { text: "Doppelt abgebucht" },
      requires: ["de"],
      checks: [{ kind: "output", schema: { type: "object", required: ["queue"] } }, { kind: "review" }],
    },
    refuses: FILES_TASKS,
  },
  plan: {
    about: "A `ref` is a name that holds only within this request.",
    example: {
      tasks: [
        { ref: "draft", title: "Draft the notes" },
        { title: "Publish the notes", dependsOn: ["draft"] },
      ],
    },
    refuses: FILES_TASKS,
  },
  listTasks: {
    about: "A task must pass every filter given.",
    example: { status: ["queued", "active"], assignee: "anna" },
  },
  getTask: { about: "Every field is whole, so read here what a brief had no room for.", example: { id: 12 } },
  listSimilar: { about: "Likeness is by the words of the title and the outcome.", example: { id: 12 } },
  listContracts: { about: "Each version has its author and reason.", example: { id: 12 } },
  approve: { about: "The task is then queued. Some proposals need an operator.", example: { id: 12, ifMatch } },
  reject: { about: "This is final.", example: { id: 12, ifMatch, reason: "Not this quarter." } },
  cancel: {
    about: "Its holder's allocation ends. Tasks that depend on it go on the attention list.",
    example: { id: 12, ifMatch, reason: "The feature was dropped." },
  },
  amend: {
    about: "A list given replaces the old one. A coordinator may tighten an operator's task, and never loosen it.",
    example: { id: 12, ifMatch, reason: "Legal asked.", addConstraints: ["Keep the licence header."] },
    refuses: FILES_TASKS,
  },
  merge: { about: "`unmerge` undoes it.", example: { id: 13, ifMatch, into: 12 }, refuses: ["cycle"] },
  unmerge: { about: "Both tasks then run.", example: { id: 13, ifMatch }, refuses: ["cycle"] },
  resolve: {
    about:
      "Answer a question with `retry` and `guidance`. A task that spent its budget escalates again unless `budget` raises it.",
    example: { id: 12, ifMatch, action: "retry", guidance: "Use the eu region." },
    refuses: ["unsettled_effect"],
  },
  decide: {
    about: "An attention item that stands for several tasks has their `taskIds` and `etags`.",
    example: { action: "approve", ids: [13, 14], ifMatch: [ifMatch, ifMatch] },
    refuses: ["not_found", "unsettled_effect"],
  },
  countTasks: { about: "The cap keeps its cost the same on a large board.", example: {} },
  getGraph: { about: "It gives edges and statuses, and no contracts.", example: { id: 12 } },
  comment: {
    about: "A comment is never progress.",
    example: { id: 12, body: "Leave the old endpoint in place." },
    refuses: ["wrong_status"],
  },
  listComments: { about: "Questions, answers, handoffs and summaries are comments too.", example: { id: 12 } },
  claim: {
    about:
      "A worker gets the first ready task that it fits, by priority, due time and age. A verifier gets submitted work. " +
      "With nothing to give, it answers 200 with `allocation: null`; waiting writes nothing, so claim again.",
    example: { labels: ["support"], waitSeconds: 50 },
    refuses: ["at_capacity", "not_found"],
  },
  step: {
    about:
      "Progress is a value in `set` that its key never had. Any other step is a no-op: you must then `reread`, " +
      "and a few in a row escalate the task. A step renews the lease.",
    example: { id: 7, set: { testsPassing: 41 }, note: "One test still fails.", spent: { usd: 0.02 } },
    refuses: ["reread_required", "out_of_scope"],
  },
  heartbeat: { about: "Call it at about a third of the lease. It is never progress.", example: { id: 7 } },
  reread: {
    about: "Give the new brief to your model: its contract or its guidance may have changed.",
    example: { id: 7 },
  },
  continue: {
    about: "It matters only for an allocation that was claimed as `supervised`.",
    example: { id: 7, note: "The tests are next." },
  },
  submit: {
    about:
      "If a state or output check fails, the task stays `active` and yours, and the reply has a `directive`. " +
      "Otherwise your allocation ends, and the task is `done`, `verifying`, or queued again.",
    example: { id: 7, summary: "A double charge.", output: { queue: "billing" } },
    refuses: ["reread_required", "unsettled_effect"],
  },
  spawn: {
    about:
      "Your allocation ends, at no cost in attempts. When every child has closed, the task is granted again, " +
      "and its brief's `children` hold their outputs.",
    example: {
      id: 7,
      tasks: [
        { title: "Read a source", input: { id: 1 } },
        { title: "Read a source", input: { id: 2 } },
      ],
    },
    refuses: [...FILES_TASKS, "reread_required", "unsettled_effect"],
  },
  release: {
    about: "It uses an attempt unless you made progress, the task has open children, or you report an outage.",
    example: { id: 7, outage: true, retryAfterSeconds: 60 },
  },
  escalate: {
    about: "The task goes on the attention list. Do not wait for the answer: claim other work.",
    example: { id: 7, question: { text: "Which region?", options: ["eu", "us"], recommendation: "eu" } },
  },
  verdict: {
    about: "A `fail` queues the task again, with your evidence in the next brief.",
    example: { id: 8, results: [{ checkId: "c1", result: "pass", evidence: "Ran npm test: 42 passed." }] },
    refuses: ["reread_required"],
  },
  revoke: { about: "The task goes back to the queue.", example: { id: 7, note: "It is stuck." } },
  listAllocations: { about: "Each comes with its task's title, budget and spend.", example: { live: true } },
  getAllocation: { about: "It does not renew the lease.", example: { id: 7 } },
  resume: { about: "An agent that has lost everything but its token can go on from this reply.", example: {} },
  saveNotes: {
    about: "Notes belong to the agent. What belongs to a task goes in its state.",
    example: { text: "The flaky test is in session.test.ts." },
  },
  getDemand: { about: "Use it to tell whether to start a worker.", example: {} },
  requestEffect: {
    about:
      "With a `onceKey`, ask, act, and then call `settleEffect`. Give the provider the same key. " +
      "A task whose once-only effect is unsettled cannot be submitted or retried.",
    example: { id: 7, target: "payments:refunds", onceKey: "refund-1182" },
    refuses: ["reread_required", "out_of_scope", "unsettled_effect", "wrong_status"],
  },
  settleEffect: {
    about: "It is taken after the allocation has ended, too, and then lifts the escalation that waited for it.",
    example: { id: 3, happened: true, result: { receipt: "re_77" } },
  },
  listEffects: { about: "Ask by `onceKey` to learn whether something has been done.", example: { unsettled: true } },
  reportFact: {
    about: "This is how CI or another system passes a `fact` check.",
    example: { key: "ci/12", value: "green" },
  },
  listFacts: { about: "Only the latest value of each is kept here. The log has the rest.", example: { prefix: "ci/" } },
  listEvents: {
    about: "Every change is an event. With `waitSeconds`, an empty page waits for the next.",
    example: { after: 120, type: "task.done", waitSeconds: 50 },
    refuses: ["cursor_invalid"],
  },
  saveCursor: {
    about: "Save it after you have dealt with the events, so that a crash repeats some and loses none.",
    example: { name: "mailer", seq: 120 },
    refuses: ["cursor_invalid"],
  },
  getActivity: {
    about: "It reads a bounded stretch, and says whether that was all.",
    example: { since: "2027-01-04T00:00:00Z" },
    refuses: ["cursor_invalid"],
  },
  sendMessage: {
    about: "A chain of messages that moves no work is held for an operator.",
    example: { to: "role:coordinator", kind: "ask", body: "Who owns the schema?", taskId: 12 },
    refuses: ["not_found"],
  },
  inbox: { about: "A message is input, never authority.", example: { handledThrough: 4, waitSeconds: 50 } },
  listMessages: { about: "Nothing is marked as read.", example: { chainId: 4 } },
  getMessage: { about: "It is not marked as read.", example: { id: 4 } },
  releaseMail: {
    about: "Use it when the conversation is worth going on.",
    example: { id: 4 },
    refuses: ["wrong_status"],
  },
  dropMail: { about: "Use it when agents are going in circles.", example: { id: 4 }, refuses: ["wrong_status"] },
  chainHealth: { about: "R is the messages sent for each turn. Under 1, chains die out.", example: {} },
  dismissAlarm: {
    about: "The alarm stays in the report of chain health.",
    example: { id: 2 },
    refuses: ["wrong_status"],
  },
  attention: {
    about: "An item leaves the list when its cause is gone. Send its `etag` with your decision.",
    example: {},
  },
  reportHalt: {
    about: "It stands until you report again, so send it with no `halt` when you work again.",
    example: { project: "shop" },
  },
  testWebhook: {
    about: "It is refused, with the reason, while the webhook's secrets are wrong.",
    example: {},
    refuses: ["wrong_status"],
  },
  setSchedule: {
    about:
      "The task is filed once for each occurrence. Missed occurrences become one, and none is filed while the last is open. " +
      "Sending the same schedule again changes nothing.",
    example: {
      name: "digest",
      cron: "0 9 * * MON-FRI",
      timeZone: "Europe/Berlin",
      task: { title: "Write the digest" },
    },
    refuses: ["self_attested"],
  },
  listSchedules: { about: "Paused ones are listed too.", example: {} },
  getSchedule: { about: "It says when it next files, and what it filed last.", example: { name: "digest" } },
  runSchedule: { about: "A paused schedule can be run too.", example: { name: "digest" }, refuses: FILES_TASKS },
  removeSchedule: { about: "To stop it for a while, set `paused` instead.", example: { name: "digest" } },
  getMetrics: { about: "It answers with bare text, unless `Accept` names application/json.", example: {} },
  getNight: { about: "This is what `muster review` shows.", example: { project: "shop" } },
  postNight: { about: "It is tried once, and not again.", example: { project: "shop" }, refuses: ["wrong_status"] },
  sendBack: {
    about: "The reply's `task` is the one that will be worked on.",
    example: { id: 12, ifMatch, remark: "Keep the old flag." },
  },
  revert: {
    about: "The reply names the tasks that were built on that work.",
    example: { id: 12, ifMatch, reason: "It broke the build." },
  },
  attach: {
    about: "Parts under one `key` make one attachment. It is no event, and never progress.",
    example: { id: 12, allocationId: 7, key: "run-1", kind: "transcript", parts: [], last: true },
    refuses: ["allocation_ended", "wrong_status"],
  },
  listAttachments: { about: "They are kept for the policy's `attachmentDays`.", example: { id: 12 } },
  getAttachment: { about: "The middle of a long one is left out.", example: { id: 12, attachmentId: 3 } },
  sweep: { about: "The board sweeps by itself. This only saves the wait.", example: {} },
  importTasks: {
    about: "Sending the same records again is safe.",
    example: { records: [{ source, title: "Fix the basket", status: "queued" }] },
    refuses: FILES_TASKS,
  },
  listImports: { about: "Use it to map a tracker's ids to tasks.", example: { system: "jira" } },
  updateImports: {
    about: "It changes no task's contract or status.",
    example: { updates: [{ taskId: 12, sourceId: "SHOP-8" }] },
    refuses: ["not_found", "wrong_status"],
  },
  setImportStatus: {
    about: "This is how an edit of the backlog reaches the board.",
    example: { id: 12, status: "done" },
    refuses: ["wrong_status", "unsettled_effect"],
  },
  getOriginal: { about: "It holds the fields that the import had no place for.", example: { id: 12 } },
  startExport: {
    about: "Then call `readExport` for each table, and `thawExport`. `muster export` does all three.",
    example: {},
    refuses: ["wrong_status"],
  },
  readExport: {
    about: "Read the tables in the order that `startExport` gave.",
    example: { id: "x7", table: "facts", after: 0, last: 40 },
    refuses: ["wrong_status"],
  },
  thawExport: {
    about: "Append-only tables can still be read afterwards.",
    example: { id: "x7" },
    refuses: ["wrong_status"],
  },
  startRestore: {
    about: "Then call `loadRestore` and `finishRestore`. `muster restore` does all three.",
    example: { format: 1, schema: "0001_seed.sql", tables: [table], checksum },
    refuses: ["wrong_status"],
  },
  loadRestore: {
    about: "Send the rows in the order of the file.",
    example: { checksum, offset: 0, table, rows: ['{"key":"ci/12","value":"green"}'] },
    refuses: ["wrong_status"],
  },
  finishRestore: {
    about: "The board serves nothing else until then.",
    example: { checksum, rows: 1 },
    refuses: ["wrong_status"],
  },
  recover: {
    about: "Call it before any agent reaches the restored board.",
    example: { dropTokens: true },
    refuses: ["wrong_status"],
  },
  getStorage: { about: "The attention list has an item while `warn` is true.", example: {} },
  carryKeys: {
    about: "`muster recover FILE` sends these. Sending them twice does no harm.",
    example: { effects: [] },
    refuses: ["wrong_status"],
  },
  surveyExport: {
    about: "Copy these tables with `copyExport` first. During the freeze, survey again and read only what has changed.",
    example: { ends: { tasks: [700, 1400] } },
  },
  copyExport: { about: "Keep each page's `next` and `stamp`.", example: { table: "tasks", after: 0, last: 1400 } },
  prune: {
    about: "Call it until `nextPage` is null. `muster prune` writes and checks the export, and then does that.",
    example: { before: "2026-11-01T00:00:00Z", exportedThrough: 52_000 },
  },
  goAhead: {
    about: "A restored board does not know what happened after its copy was made.",
    example: {},
    refuses: ["wrong_status"],
  },
  putProject: {
    about: "A project also comes to be when a task names it.",
    example: { name: "shop", paused: true },
    refuses: ["self_attested"],
  },
  getProject: { about: "What it leaves unset comes from the policy.", example: { name: "shop" } },
  listProjects: { about: "A confined token sees only its own.", example: {} },
  reportSpend: {
    about: "Spend on a task goes in the `spent` of its allocation's calls instead.",
    example: { spent: { usd: 0.05 } },
  },
  getSpend: { about: "The figures are those that agents reported.", example: { by: "agent" } },
};
