import { homedir } from "node:os";
import { resolve } from "node:path";
import { UserError } from "../common/user-error.ts";
import type { GitHubSync } from "../github/sync.ts";
import { type HarnessChoice, parseHarness } from "../harnesses/choose.ts";
import { RUNNER_DEFAULTS, type RunnerOptions } from "../runner/options.ts";
import type { Config } from "./config/find.ts";
import type { HarnessSetting } from "./config/schema.ts";
import { installedHarnesses, NO_HARNESS } from "./init.ts";
import { tickingBoxes } from "./ticking.ts";

const DEFAULT_JOBS = 2;
export const DEFAULT_BRANCH = "night";

export function listOf<Item>(value: Item | Item[] | undefined): Item[] {
  return value === undefined ? [] : ([value].flat() as Item[]);
}

function choiceOf(setting: HarnessSetting): HarnessChoice {
  if (typeof setting === "string") return parseHarness(setting);
  if ("claude" in setting) return { kind: "claude", model: setting.claude };
  if ("codex" in setting) return { kind: "codex", model: setting.codex };
  if ("acp" in setting) return { kind: "acp", words: setting.acp, model: setting.model };
  return { kind: "command", words: setting.command, model: setting.model };
}

/** The harnesses of each role, with none for a role that is off. */
export function harnessesOf(config: Config): Record<"worker" | "review" | "coordinator", HarnessChoice[]> {
  const worker = listOf(config.harness ?? installedHarnesses()).map(choiceOf);
  if (worker.length === 0) throw new UserError(NO_HARNESS);
  // A script that was written to work is no reviewer, unless the file says so.
  const byDefault = worker.some(({ kind }) => kind !== "command");
  const of = (setting: Config["review"] = byDefault): HarnessChoice[] => {
    if (typeof setting === "boolean") return setting ? worker : [];
    return listOf(setting).map(choiceOf);
  };
  return { worker, review: of(config.review), coordinator: of(config.coordinator) };
}

export function remoteOf({ remote, github }: Config): string | undefined {
  return remote ?? (github && "origin");
}

/** What a muster.yaml means to the runner: workers, a verifier and perhaps a coordinator. */
export function rolesOf(config: Config, checklists: ReadonlyMap<string, string>, github?: GitHubSync): RunnerOptions[] {
  const { worker, review, coordinator } = harnessesOf(config);
  const { sandbox = true } = config;
  const opened = typeof sandbox === "object" ? listOf(sandbox.write) : [];
  const branchPerTask = config.github && (config.github.pullRequests ?? "task") === "task";
  const shared = {
    ...RUNNER_DEFAULTS,
    repo: config.dir,
    project: config.project,
    land: branchPerTask ? undefined : (config.land ?? DEFAULT_BRANCH),
    landingFor: github && ((taskId: number) => github.landingFor(taskId)),
    remote: remoteOf(config),
    setup: config.setup,
    copy: listOf(config.copy),
    squash: true,
    sandbox: sandbox !== false,
    allowWrite: opened.map((path) => resolve(config.dir, path.replace(/^~(?=\/|$)/, homedir()))),
  };
  return [
    { ...shared, role: "worker", harnesses: worker, jobs: config.jobs ?? DEFAULT_JOBS },
    { ...shared, role: "verifier", harnesses: review, landingHooks: [tickingBoxes(checklists)] },
    ...(coordinator.length > 0 ? [{ ...shared, role: "coordinator" as const, harnesses: coordinator }] : []),
  ];
}
