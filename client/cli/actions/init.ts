import { realpathSync } from "node:fs";
import { isCancel, text } from "@clack/prompts";
import { details } from "../../common/terminal/details.ts";
import { print } from "../../common/terminal/print.ts";
import { UserError } from "../../common/user-error.ts";
import { CONFIG_NAME } from "../../night/config/find.ts";
import { type Ask, initConfig, NO_HARNESS, SCHEMA_NAME } from "../../night/init.ts";

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

const ask: Ask = async (message, example) => {
  const answer = await text({ message, placeholder: `such as ${example}` });
  if (isCancel(answer)) throw new UserError("Nothing was written.");
  return answer?.trim();
};

export async function runInit({ check, starting }: { check?: string; starting?: boolean }): Promise<void> {
  const found = await initConfig(realpathSync("."), { check, ask: hasTerminal() ? ask : undefined });
  print(
    `Wrote ${CONFIG_NAME}, and ${SCHEMA_NAME} for your editor.`,
    ...details([
      ["backlog", found.backlog ?? "none was found: set `backlog`, or add tasks with `muster propose`"],
      ["harness", found.harnesses.join(", ") || NO_HARNESS],
      ["setup", found.setup ?? "none"],
      ["check", found.check],
    ]),
    starting ? "" : "Next: `muster up`.",
  );
}
