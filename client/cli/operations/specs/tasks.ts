import { status } from "../../../../worker/protocol/tasks.ts";
import { operations } from "../../../sdk/index.ts";
import { choice, type Flag } from "../../input/flags.ts";
import { append, DATA_READER, parseJson } from "../../input/values.ts";
import { showCounts, showGraph } from "../../views/overview.ts";
import { showContracts, showPlanned, showProposed, showSimilar, showTask, showTasks } from "../../views/tasks.ts";
import type { Specs } from "../spec.ts";
import { fileFlag } from "../syntax.ts";

/** What the schema leaves unsaid, since every word there costs a model's context over MCP. */
export const taskFields = {
  title: { about: "One line that names the task." },
  constraints: { about: "A rule that every brief repeats word for word." },
  checks: { about: "What must pass for it to be done; policy's defaultChecks by default." },
  budget: { about: "Its limits; policy's defaultBudget fills in the rest." },
  input: { reader: DATA_READER },
  labels: { about: "A label, which claims can ask for." },
  assignee: { about: "The only agent that may take it." },
  parent: { about: "The task that this one is part of." },
  dependsOn: { about: "A task that must be done first." },
  requires: { name: "requires", about: "A skill that its worker must have." },
  dueAt: { about: "It goes first among its priority, and is reported once it is late." },
  notBefore: { about: "Hold it until then." },
  dedupKey: { about: "Tasks that share this key are twins, and only one runs." },
  needsOperator: { about: "Only an operator may admit it." },
};

export const taskFlag: Flag = {
  name: "task",
  value: "task",
  description: "A title, or a task as JSON. Repeatable.",
  repeats: true,
  apply: (input, text) => append(input, "tasks", text.startsWith("{") ? parseJson(text) : { title: text }),
};

const statusFlag: Flag = {
  name: "status",
  value: "choice",
  description: `One of ${status.options.join(", ")}; or several, with commas. Repeatable.`,
  repeats: true,
  apply: (input, text) => append(input, "status", ...text.split(/\s*,\s*/).map(choice(status.options).parse)),
};

export const taskSpecs: Specs = {
  propose: {
    examples: [
      'muster propose "Write the release notes"',
      'muster propose "Fix the login test" --constraint "Do not skip tests." --check "command:npm test" --budget steps=20,usd=1',
      "muster propose --file task.yaml",
    ],
    positionals: ["title"],
    fields: taskFields,
    show: showProposed,
  },
  plan: {
    examples: [
      "muster plan plan.yaml",
      `muster plan --task "Write the guide" --task '{"title":"Draw the logo","priority":1}'`,
    ],
    listField: "tasks",
    rest: {
      ...fileFlag(operations.plan.input, "tasks"),
      description: "A list of tasks in JSON or YAML; - is standard input.",
    },
    fields: { tasks: false },
    flags: [taskFlag],
    show: showPlanned,
  },
  listTasks: {
    words: "tasks",
    examples: [
      "muster tasks --open",
      "muster tasks --status queued,active --label backend",
      'muster tasks "login test" --all --json',
    ],
    positionals: ["q"],
    fields: {
      q: { name: "search" },
      status: false,
      open: { about: "Only tasks that are not done, rejected, duplicate or cancelled." },
      label: { about: "Only tasks with this label." },
      parent: { about: "Only this task's children." },
    },
    flags: [statusFlag],
    show: ({ tasks }) => showTasks(tasks),
  },
  getTask: { words: "show", examples: ["muster show 12"], show: showTask },
  listSimilar: { words: "similar", examples: ["muster similar 12"], show: showSimilar },
  listContracts: { words: "contracts", examples: ["muster contracts 12"], show: showContracts },
  countTasks: { words: "counts", examples: ["muster counts"], show: showCounts },
  getGraph: { words: "graph", examples: ["muster graph 12"], show: showGraph },
};
