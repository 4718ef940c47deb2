import { count } from "../../../common/terminal/format.ts";
import type { Flag } from "../../input/flags.ts";
import type { Fields } from "../../input/values.ts";
import { append, DATA_READER, merge, splitPair } from "../../input/values.ts";
import { showAllocation, showAllocations } from "../../views/allocations.ts";
import { showDemand } from "../../views/overview.ts";
import { showSpawned, showStatus } from "../../views/tasks.ts";
import {
  showClaim,
  showContinue,
  showHeartbeat,
  showLetGo,
  showStep,
  showSubmit,
  showVerdict,
} from "../../views/work.ts";
import type { Specs } from "../spec.ts";
import { longClaim } from "../waiting-claim.ts";
import { taskFlag } from "./tasks.ts";

function judging(result: string, description: string): Flag {
  const apply = (input: Fields, text: string): void => {
    const [checkId, evidence] = splitPair(text, "CHECK=EVIDENCE");
    append(input, "results", { checkId, result, evidence });
  };
  return { name: result, value: "check=evidence", description: `${description} Repeatable.`, repeats: true, apply };
}

const questionFlags: Flag[] = [
  {
    name: "question",
    value: "text",
    description: "Ask this instead of giving up. It uses no attempt.",
    apply: (input, text) => merge(input, "question", { text }),
  },
  {
    name: "option",
    value: "text",
    description: "A possible answer. Repeatable.",
    repeats: true,
    apply(input, text) {
      merge(input, "question", {});
      append(input.question as Fields, "options", text);
    },
  },
  {
    name: "recommendation",
    value: "text",
    description: "The answer that you would choose.",
    apply: (input, recommendation) => merge(input, "question", { recommendation }),
  },
];

export const workSpecs: Specs = {
  claim: {
    examples: ["muster claim --wait 50", "muster claim 12"],
    positionals: ["taskId"],
    fields: {
      taskId: { about: "Take only this task." },
      leaseSeconds: { about: "How long it is yours without a step or a heartbeat." },
      waitSeconds: { about: "Seconds to wait for work or mail, as many as you like." },
      wakeOnMail: { about: "End the wait when mail is unread, as by default." },
    },
    send: longClaim,
    show: showClaim,
    declines: ({ allocation }) => allocation === null,
  },
  step: {
    examples: [
      'muster step 7 --set tests=41 --changed src/login.ts --note "One test still fails." --spent tokens=1200,usd=0.02',
    ],
    fields: { note: { about: "What you did. A note alone is not progress." } },
    show: showStep,
    declines: ({ applied, directive }) => !applied || directive === "stop",
  },
  heartbeat: {
    examples: ["muster heartbeat 7"],
    show: showHeartbeat,
    declines: ({ allocation }) => allocation.endedAt !== null,
  },
  reread: { examples: ["muster reread 7"], show: ({ brief }) => [brief.text] },
  continue: {
    examples: ['muster continue --note "The parser is done; the tests are next."'],
    show: showContinue,
    declines: ({ deferred }) => !deferred,
  },
  submit: {
    examples: ['muster submit 7 --summary "Fixed the race in the session cache."'],
    fields: {
      // `muster claim` is the command that prints a brief.
      next: false,
      output: { reader: DATA_READER },
      summary: { about: "What you did, for the verifier and for tasks that depend on this one." },
    },
    show: showSubmit,
    declines: ({ task, deferred }) => !deferred && task.status !== "done" && task.status !== "verifying",
  },
  spawn: {
    examples: [`muster spawn 7 --task "Read the sources" --task '{"title":"Read a paper","input":{"id":41}}'`],
    listField: "tasks",
    fields: { tasks: false },
    flags: [taskFlag],
    show: showSpawned,
  },
  release: {
    examples: ['muster release 7 --note "The parser is done; the tests are not."'],
    show: showLetGo,
  },
  escalate: {
    examples: [
      'muster escalate 7 --note "The API has no such field."',
      'muster escalate 7 --question "Which region?" --option eu --option us --recommendation eu',
    ],
    fields: { question: false },
    flags: questionFlags,
    show: showLetGo,
  },
  verdict: {
    examples: ['muster verdict 8 --pass "c1=Ran npm test: 42 passed." --fail "c2=The README is unchanged."'],
    fields: { results: { hidden: true, about: "Give --pass, --fail or --unverified CHECK=EVIDENCE." } },
    flags: [
      judging("pass", "The check holds, and what showed it."),
      judging("fail", "It does not hold, and what failed."),
      judging("unverified", "You could not tell, and why."),
    ],
    show: showVerdict,
  },
  revoke: { examples: ['muster revoke 7 --note "It is stuck."'], show: showStatus },
  listAllocations: {
    words: "allocations",
    examples: ["muster allocations --live", "muster allocations --task 12"],
    fields: {
      taskId: { about: "Only this task's." },
      agent: { about: "Only this agent's." },
      live: { about: "Only those that have not ended." },
    },
    show: showAllocations,
  },
  getAllocation: { words: "allocation", examples: ["muster allocation 7"], show: showAllocation },
  resume: { examples: ["muster resume"], show: ({ text }) => [text] },
  saveNotes: {
    words: "notes",
    examples: ['muster notes "The flaky test is in session.test.ts."', "muster notes - < notes.md"],
    positionals: ["text"],
    fields: { text: { about: "All that you want to remember; - is standard input." } },
    show: ({ notes }) => [`Saved ${count(notes.length, "character")}. \`muster resume\` gives them back.`],
  },
  getDemand: { words: "demand", examples: ["muster demand"], show: showDemand },
};
