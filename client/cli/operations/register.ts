import { type Command, InvalidArgumentError, Option } from "commander";
import type { Operation } from "../../../worker/protocol/operation.ts";
import { OPERATION_NAMES, type OperationName, operations } from "../../../worker/protocol/table.ts";
import { defineCommand, findCommand } from "../define.ts";
import { type Flag, kebab } from "../input/flags.ts";
import { type Given, gatherInput } from "./gather.ts";
import { perform } from "./perform.ts";
import { fillProject } from "./project.ts";
import type { Spec } from "./spec.ts";
import { PARENTS, specs } from "./specs/index.ts";
import { type Syntax, syntaxOf } from "./syntax.ts";

export function specOf(name: OperationName): Spec & { words: string } {
  return { words: kebab(name), ...(specs[name] as Spec | undefined) };
}

function headerValue(text: string): string {
  if (/^[!-~]+$/.test(text)) return text;
  throw new InvalidArgumentError("Use ASCII letters, digits and punctuation.");
}

function addCommonOptions(command: Command, operation: Operation, spec: Spec): void {
  if (operation.method !== "GET") {
    command.option("--idempotency-key <key>", "A resend under the same key writes once.", headerValue);
  } else if ("page" in operation.input.shape && !spec.allPages) {
    command.option("--all", "Read every page.");
  }
  command.option("--json", "Print the board's reply as JSON.");
}

/** Commander only tells flags from arguments. Their meaning is applied later, in order, over any file. */
function listen(command: Command, syntax: Syntax, rest: Flag | undefined): () => Given[] {
  const { positionals, flags } = syntax;
  const given: Given[] = [];
  for (const flag of flags) {
    for (const name of flag.alias ? [flag.name, flag.alias] : [flag.name]) {
      const option = new Option(`--${name}${flag.value ? ` <${flag.value}>` : ""}`, flag.description);
      command.addOption(option.hideHelp(flag.hidden === true || name === flag.alias));
      command.on(`option:${name}`, (text) => given.push({ flag, label: `--${name}`, text }));
    }
  }
  // A file may supply any of them, so none is required here.
  for (const { name, description } of positionals) command.argument(`[${name}]`, description);
  if (rest) command.argument(`[${rest.value}${rest.repeats ? "..." : ""}]`, rest.description);
  const terms = command.registeredArguments.map((argument, at) =>
    positionals[at]?.required ? `<${argument.name()}>` : `[${argument.name()}${argument.variadic ? "..." : ""}]`,
  );
  command.usage([...terms, "[options]"].join(" "));
  return () => [
    ...command.args.map((text, at) => {
      const flag = (positionals[at] ?? rest) as Flag;
      return { flag, label: `<${flag.name}>`, text };
    }),
    ...given.splice(0),
  ];
}

function addCommand(program: Command, name: OperationName, spec: Spec & { words: string }): void {
  const operation: Operation = operations[name];
  const [first, second] = spec.words.split(" ") as [string, string?];
  const syntax = syntaxOf(operation, spec);
  const needs = [...syntax.required.values()].map(({ term }) => (term.startsWith("-") ? `${term} …` : term));
  const command = defineCommand(second ? (findCommand(program, first) as Command) : program, {
    usage: second ?? first,
    summary: spec.summary ?? operation.summary,
    examples: spec.examples ?? [["muster", spec.words, ...needs].join(" ")],
  });
  command.addHelpText("after", `\nRoles: ${operation.roles.join(", ")}.`);
  const given = listen(command, syntax, spec.rest);
  addCommonOptions(command, operation, spec);
  command.action(async () => {
    const input = await gatherInput(operation, syntax, given(), spec.fixed ?? {});
    await fillProject(operation, input);
    process.exitCode = await perform(name, spec, input, command.opts());
  });
}

/** Gives every operation a command, unless one of that name was written by hand. */
export function addOperationCommands(program: Command): void {
  for (const help of PARENTS) defineCommand(program, help).helpCommand(false);
  const all = OPERATION_NAMES.flatMap((name) => {
    const spec = specOf(name);
    const variants = (spec.variants ?? []).map((variant) => ({ ...spec, ...variant }));
    return [spec, ...variants].map((each) => ({ name, spec: each, depth: each.words.split(" ").length }));
  });
  for (const { name, spec } of all.toSorted((a, b) => a.depth - b.depth)) {
    if (!findCommand(program, spec.words)) addCommand(program, name, spec);
  }
}
