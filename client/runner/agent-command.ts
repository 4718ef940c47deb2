import { chmodSync, existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { writePrivate } from "../common/private-files.ts";
import { locate } from "../common/process.ts";
import { shellLine } from "../common/shell-words.ts";
import { messageOf, warning } from "./log.ts";
import type { RunnerContext } from "./slot.ts";

/** Claude Code's sandbox reaches a board, even one on this machine, only through its proxy. */
const THROUGH_PROXY =
  '[ -z "$CLAUDE_CODE_HOST_HTTP_PROXY_PORT" ] || export NO_PROXY= no_proxy= NODE_USE_ENV_PROXY=1 NODE_NO_WARNINGS=1';

/** Gives agents a `muster` command that is this very program, however it was installed or started. */
export function installCommand(folder: string): void {
  const path = join(folder, "bin", "muster");
  writePrivate(
    path,
    `#!/bin/sh\n${THROUGH_PROXY}\nexec ${shellLine([process.execPath, process.argv[1] as string])} "$@"\n`,
  );
  chmodSync(path, 0o700);
}

export function agentPath(context: RunnerContext): string {
  return [join(context.folder, "bin"), process.env.PATH].filter(Boolean).join(delimiter);
}

/** Finds a mistyped COMMAND now, and not hours later at its first run. */
export function expectCommand(context: RunnerContext): void {
  const { repo, setup } = context.options;
  for (const [program = ""] of context.harnesses.all.map(({ words }) => words)) {
    // A relative path may be that of a file in the checkout.
    if (program.includes("/") && !isAbsolute(program)) continue;
    try {
      locate(program, { cwd: repo, env: { PATH: agentPath(context) } });
    } catch (error) {
      if (setup === undefined) throw error;
      warning(`${messageOf(error)} Going on, since --setup may install it.`);
    }
  }
}

/** An uncommitted script, as in `sh agent.sh`, is in no fresh checkout, and its failure would pass for an outage. */
export function warnOfStrayFile({ harnesses, runner }: RunnerContext, cwd: string): void {
  const isStray = (word: string): boolean =>
    existsSync(word) && statSync(word).isFile() && !existsSync(resolve(cwd, word));
  const stray = harnesses.all.flatMap(({ words }) => words.slice(1)).find(isStray);
  if (stray)
    runner.warnOnce(`The command runs in another folder, which has no ${stray}. Write it as ${resolve(stray)}.`);
}
