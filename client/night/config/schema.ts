import * as z from "zod";
import { name } from "../../../worker/protocol/common.ts";
import { houseRules } from "../../../worker/protocol/projects.ts";
import { DEADLINE_FORMS, parseDeadline } from "../../common/times.ts";

// The file is parsed with every value as text, and each setting reads its own. So `check: true` is a command,
// `review: no` is false, and `project: 2048` is a name.

const SWITCHES: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
  none: false,
};
const MULTIPLES: Record<string, number> = { "": 1, k: 1e3, m: 1e6, b: 1e9 };

function toSwitch(value: unknown): unknown {
  return typeof value === "string" && Object.hasOwn(SWITCHES, value.toLowerCase())
    ? SWITCHES[value.toLowerCase()]
    : value;
}

/** Reads `40`, `$40`, `5M` and `5,000,000`. One comma before three digits may be a decimal mark, so it is not read. */
function toNumber(value: unknown): unknown {
  const [, digits, multiple = ""] =
    /^\$? ?(\d+(?:_\d{3})*(?:\.\d+)?|\d{1,3}(?:,\d{3}){2,}) ?([kmb]?)$/i.exec(typeof value === "string" ? value : "") ??
    [];
  return digits ? Number(digits.replace(/[,_]/g, "")) * (MULTIPLES[multiple.toLowerCase()] as number) : toSwitch(value);
}

const text = z.string("use plain text here, in quotes if it holds a colon").regex(/\S/, "must not be blank");
const toggle = z.preprocess(toSwitch, z.boolean("use true or false"));
const oneOrMore = z.union([text, z.array(text)], "use text, or a list of them");
const cap = (amount: z.ZodNumber): z.ZodType<number | false | undefined> =>
  z
    .preprocess(
      toNumber,
      z.union([amount, z.literal(false)], "use a number above 0, such as 40, 2.5 or 5M, or false for no cap"),
    )
    .optional();

const caps = {
  usd: cap(z.number().positive().max(1e6)).describe("In dollars; false for no cap."),
  tokens: cap(z.int().positive().max(1e12)).describe("In tokens; false for no cap."),
};

const words = z.array(text, "use a list, such as [sh, agent.sh]").min(1);
const HARNESS_FORMS = "use claude, codex, claude:MODEL, { acp: [PROGRAM, …] } or { command: [PROGRAM, …] }";
const oneHarness = z.union(
  [
    z.string().regex(/^(claude|codex)(:\S+)?$/, HARNESS_FORMS),
    z.strictObject({ claude: text.describe("The model.") }),
    z.strictObject({ codex: text.describe("The model.") }),
    z.strictObject({ acp: words.describe("An ACP agent's command."), model: text.optional() }),
    z.strictObject({
      command: words.describe("A command that reads its prompt on standard input."),
      model: text.optional(),
    }),
  ],
  HARNESS_FORMS,
);
export type HarnessSetting = z.infer<typeof oneHarness>;
const harness = z.union([oneHarness, z.array(oneHarness).min(1)], HARNESS_FORMS);
const role = z.preprocess(
  toSwitch,
  z.union([z.boolean(), harness], `use true, false or a harness: ${HARNESS_FORMS.slice(4)}`),
);

const github = z.strictObject(
  {
    issues: text
      .regex(/^[^,]*$/, "name one label")
      .optional()
      .describe("The label of the issues to work on."),
    pullRequests: z
      .preprocess(toSwitch, z.literal(["task", "night", false], "use task, night or false"))
      .optional()
      .describe("One pull request for each task, which is the default, one for the night, or false for none."),
    url: z
      .url({ protocol: /^https?$/, error: "use an address such as https://github.example.com" })
      .optional()
      .describe("The address of GitHub Enterprise."),
    repository: text
      .regex(/^[\w.-]+\/[\w.-]+$/, "use OWNER/NAME")
      .optional()
      .describe("The remote's by default."),
  },
  "use { issues: LABEL, pullRequests: task }",
);

export const configSchema = z.strictObject(
  {
    project: name.max(40).optional().describe("Its name on the board. The folder's name by default."),
    backlog: oneOrMore.optional().describe("The list of tasks: anything that `muster import` reads."),
    harness: harness.optional().describe("The coding agent. A list is tried in turn at a usage limit."),
    jobs: z
      .preprocess(toNumber, z.int("use a whole number").min(1).max(64))
      .optional()
      .describe("How many agents work at once."),
    setup: text.optional().describe("A shell command that prepares each checkout."),
    check: z
      .union(
        [text, z.array(text).min(1).max(40)],
        "give the command that must pass, such as npm test, or a list of them",
      )
      .describe("What must pass before work lands."),
    review: role.optional().describe("An agent reviews each change: true, false, or a harness of its own."),
    coordinator: role.optional().describe("An agent answers questions: true, false, or a harness of its own."),
    constraints: z.union([text, houseRules]).optional().describe("House rules, which every brief repeats."),
    protect: oneOrMore.optional().describe("Globs that work may change only if you accept it."),
    copy: oneOrMore.optional().describe("Ignored files to bring into each checkout. They never land."),
    budget: z
      .preprocess(
        toSwitch,
        z.union(
          [z.strictObject({ ...caps, task: z.strictObject(caps).optional() }), z.literal(false)],
          "use { usd: 40, task: { usd: 5 } }, or false for no cap",
        ),
      )
      .optional()
      .describe("The night's budget, for all roles together, and each task's."),
    until: text
      .refine((time) => parseDeadline(time) !== undefined, `use ${DEADLINE_FORMS}`)
      .optional()
      .describe("When the night ends, such as 07:00."),
    land: text.optional().describe("The branch that takes one commit for each task. night by default."),
    remote: text.optional().describe("The git remote through which machines exchange branches. origin with `github`."),
    github: github.optional().describe("Takes work from issues, and delivers it as pull requests."),
    approve: toggle.optional().describe("True holds every change until you run `muster accept`."),
    sandbox: z
      .preprocess(
        toSwitch,
        z.union([z.boolean(), z.strictObject({ write: oneOrMore })], "use true, false or { write: [FOLDER, …] }"),
      )
      .optional()
      .describe("False turns the sandbox off. `write` opens more folders."),
  },
  "the file must hold settings, one on each line, such as `check: npm test`",
);
export type Settings = z.infer<typeof configSchema>;

export function configJsonSchema(): object {
  return { title: "muster.yaml", ...z.toJSONSchema(configSchema, { io: "output" }) };
}
