import { UserError } from "../common/user-error.ts";
import { acp } from "./acp.ts";
import { claude, claudeLine } from "./claude.ts";
import { codex, codexLine } from "./codex.ts";
import { command } from "./command.ts";
import type { Harness } from "./harness.ts";

/** A harness as an operator names it. */
export interface HarnessChoice {
  kind: keyof typeof HARNESSES;
  model?: string;
  /** The command line of an ACP agent or a plain command. For Claude Code and Codex, more flags. */
  words?: string[];
}

const HARNESSES = {
  claude: (words, model) => claude(model, words),
  codex: (words, model) => codex(model, words),
  acp,
  command: (words, model) => claudeLine(words) ?? codexLine(words) ?? command(words, model),
} satisfies Record<string, (words: string[], model?: string) => Harness>;

const needsWords = ({ kind }: HarnessChoice): boolean => kind === "acp" || kind === "command";

/** Reads `claude` or `codex:gpt-5`. */
export function parseHarness(text: string): HarnessChoice {
  const [kind = "", ...model] = text.trim().split(":");
  if (Object.hasOwn(HARNESSES, kind))
    return { kind: kind as HarnessChoice["kind"], model: model.join(":") || undefined };
  const kinds = Object.keys(HARNESSES).join(", ");
  throw new UserError(`There is no harness "${text}". Use one of ${kinds}, and add :MODEL to name a model.`);
}

/** What `--harness` and the words after `--` stand for. The words belong to the harness that needs them, or else to the first. */
export function harnessChoices(named: string[], words: string[]): HarnessChoice[] {
  if (named.length === 0) return words.length > 0 ? [{ kind: "command", words }] : [];
  const choices = named.flatMap((list) => list.split(",")).map(parseHarness);
  const takers = choices.some(needsWords) ? choices.filter(needsWords) : choices.slice(0, 1);
  if (!takers.some(needsWords) && words.length > 0 && !words[0]?.startsWith("-"))
    throw new UserError(
      `--harness ${takers[0]?.kind} starts the agent itself. After \`--\`, give only more flags for it.`,
    );
  return choices.map((choice) => (takers.includes(choice) ? { ...choice, words } : choice));
}

export function openHarness(choice: HarnessChoice): Harness {
  const { kind, model, words = [] } = choice;
  if (needsWords(choice) && words.length === 0)
    throw new UserError(`The harness ${kind} needs the agent's command, after \`--\`.`);
  return HARNESSES[kind](words, model);
}
