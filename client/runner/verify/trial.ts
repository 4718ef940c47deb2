import type { Check } from "../../../worker/protocol/contract.ts";
import type { Exit } from "../../common/process.ts";
import { gitList } from "../../git/exec.ts";
import { withCheckout } from "../../git/own-checkout.ts";
import type { Repository } from "../../git/repository.ts";
import { runSetup, runShell } from "../shell.ts";
import type { RunnerContext } from "../slot.ts";

export type Command = Pick<Extract<Check, { kind: "command" }>, "run" | "timeoutSeconds">;

/** Where and for whom commands are tried. */
export interface TrialSite {
  slot: RunnerContext;
  repository: Repository;
  dir: string;
  held: { signal: AbortSignal; log: string };
}

/** One run of setup and then the commands, in a fresh checkout. */
export interface Trial {
  ok: boolean;
  /** How setup ended, if it failed. No command ran then. */
  setup?: Exit;
  exits: Exit[];
  /** The tracked files that the commands changed. */
  rewritten: string[];
}

const COMMAND_SECONDS = 15 * 60;

export async function runCommands(
  { slot, held }: Pick<TrialSite, "slot" | "held">,
  cwd: string,
  commands: Command[],
): Promise<Exit[]> {
  const exits: Exit[] = [];
  for (const { run, timeoutSeconds = COMMAND_SECONDS } of commands)
    exits.push(await runShell(slot, run, { cwd, signal: held.signal, log: held.log, timeoutSeconds }));
  held.signal.throwIfAborted();
  return exits;
}

/** It throws if it is interrupted. `onPass` runs in the same checkout. */
export function runTrial(
  site: TrialSite,
  commit: string,
  commands: Command[],
  onPass?: (cwd: string) => Promise<void>,
): Promise<Trial> {
  const { slot, held, repository, dir } = site;
  const modified = (): Promise<string[]> => gitList(dir, ["diff", "-z", "--name-only", "--ignore-submodules=all"]);
  return withCheckout(repository, { dir, commit }, async (cwd) => {
    const setup = await runSetup(slot, { cwd, signal: held.signal, log: held.log });
    held.signal.throwIfAborted();
    if (setup) return { ok: false, setup, exits: [], rewritten: [] };
    const bySetup = new Set(slot.options.setup === undefined ? [] : await modified());
    const exits = await runCommands(site, cwd, commands);
    const ok = exits.every((exit) => exit.ok);
    const rewritten = (await modified()).filter((path) => !bySetup.has(path));
    if (ok) await onPass?.(cwd);
    return { ok, exits, rewritten };
  });
}

/** A trial that fails is run once more, afresh. `flaky` is the first one, if only the second passed. */
export async function runTrialTwice(...args: Parameters<typeof runTrial>): Promise<Trial & { flaky?: Trial }> {
  const first = await runTrial(...args);
  if (first.ok) return first;
  const second = await runTrial(...args);
  return second.ok ? { ...second, flaky: first } : second;
}
