import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { deadline, seconds, wholeNumber } from "../../common/option-parsers.ts";
import { RUNNER_DEFAULTS, type RunnerCommandLine } from "../../runner/options.ts";
import { defineCommand } from "../define.ts";
import { chosenProject } from "../operations/project.ts";

const MAX_JOBS = 64;
const MAX_SECONDS = 4 * 3_600;

function amount(max: number): (text: string) => number {
  return (text) => {
    if (/^\d*\.?\d+$/.test(text) && Number(text) > 0 && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Use a number above 0 and up to ${max}.`);
  };
}

function prefix(text: string): string {
  if (/^[A-Za-z0-9][\w.@-]{0,58}$/.test(text)) return text;
  throw new InvalidArgumentError("Use up to 59 letters, digits, dots, dashes, underscores or @.");
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function finish(command: Command, fixed: Partial<RunnerCommandLine> = {}): void {
  const { repo, lease, backoff } = RUNNER_DEFAULTS;
  command
    .passThroughOptions()
    .option(
      "--harness <name>",
      "claude, codex or acp, and :MODEL if you like. Repeat it to name those to go on with at a usage limit.",
      collect,
    )
    .option("--repo <dir>", "The git repository.", repo)
    .option("--remote <name>", "Exchange branches through this git remote, with runners on other machines.")
    .option("--setup <cmd>", "A shell command that prepares each checkout, such as `npm ci`.")
    .option(
      "--copy <path>",
      "An ignored file or folder to copy into each checkout, such as .env.test. Repeatable.",
      collect,
    )
    .option("--no-sandbox", "Let agents and checks read the board's secrets and write anywhere.")
    .option("--allow-write <dir>", "Another folder that they may write. Repeatable.", (dir, earlier?: string[]) =>
      collect(resolve(dir), earlier),
    )
    .option("--drain", "Exit once nothing can be claimed.")
    .option("--max-usd <n>", "Stop once this many dollars are spent.", amount(1e6))
    .option("--max-tokens <n>", "Stop once this many tokens are spent.", wholeNumber(1, 1e12))
    .option(
      "--stall <duration>",
      "End a run that is silent for this long outside a tool call. 10m by default, and none for a plain command.",
      seconds(0.1, 24 * 3_600),
    )
    .option(
      "--project <name>",
      "Take only this project's tasks: that of the repository's muster.yaml by default, or - for all.",
    )
    .option("--until <time>", "Stop at 07:30, after 8h, or at a date and time.", deadline)
    .option("--label <text>", "Take only tasks with all of these. Repeatable.", collect)
    .option("--name <prefix>", "Call the agents PREFIX-1, PREFIX-2 and so on. The role by default.", prefix)
    .option("--lease <duration>", "How long a task stays held if the runner dies.", seconds(1, MAX_SECONDS), lease)
    .option(
      "--backoff <duration>",
      "The first pause after a failing run. It doubles.",
      seconds(0.000001, MAX_SECONDS),
      backoff,
    )
    .action(
      async (words: string[], { label: labels, ...options }: Partial<RunnerCommandLine> & { label?: string[] }) => {
        const { startRunner } = await import("../../runner/main.ts");
        const project = await chosenProject(options.project, options.repo);
        await startRunner({ ...RUNNER_DEFAULTS, ...options, ...fixed, project, labels, command: words });
      },
    );
}

export function runCommands(program: Command): void {
  const { jobs, grace } = RUNNER_DEFAULTS;
  const run = defineCommand(program, {
    usage: "run [command...]",
    summary: "Work the backlog with a coding agent, or with any command given after `--`.",
    examples: [
      "muster run --harness claude --jobs 3 --land night --until 07:00 --max-usd 40",
      "muster run --harness claude --harness codex --worktree --drain",
      "muster run --harness acp --worktree -- opencode acp",
      "muster run --role coordinator -- ./decide.sh",
    ],
  })
    .addOption(
      new Option("--role <role>", "The token's own role by default, or worker for an operator's.").choices([
        "worker",
        "coordinator",
        "verifier",
      ]),
    )
    .option("--jobs <n>", "How many agents work at once.", wholeNumber(1, MAX_JOBS), jobs)
    .option("--worktree", "Give each task a branch and a checkout of its own.")
    .option(
      "--land <branch>",
      "Start each task's branch from the one that `muster verify` lands on. Implies --worktree.",
    )
    .option("--squash", "With --role verifier: land one commit for each task.")
    .option("--grace <seconds>", "How long an agent may run on after it asked to end.", amount(MAX_SECONDS), grace);
  finish(run);

  const verify = defineCommand(program, {
    usage: "verify [command...]",
    summary:
      "Check submitted work, and land what passes. The harness, or the command after `--`, judges review checks.",
    examples: ['muster verify --land night --setup "npm ci"', "muster verify --drain --harness claude"],
  })
    .option("--land <branch>", "Merge onto this branch, check the result, and advance the branch.")
    .option("--squash", "Land one commit for each task, in place of a merge.")
    .option("--no-checkout", "Run the checks in the folder as it stands, whatever state.commit says.");
  finish(verify, { role: "verifier" });
}
