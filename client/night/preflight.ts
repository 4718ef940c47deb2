import { excerpt } from "../common/excerpt.ts";
import { UserError } from "../common/user-error.ts";
import type { Repository } from "../git/repository.ts";
import { say, warning } from "../runner/log.ts";
import { probeRole } from "../runner/probe.ts";
import type { RunnerContext } from "../runner/slot.ts";
import { checkBase } from "../runner/verify/base.ts";

const OUTPUT_CHARS = 2_000;
const ANYWAY = "To start all the same, pass --no-preflight.";

/** Stops when setup or a check fails before any work is done, since every task would then fail. */
export async function expectGreenBase(verifier: RunnerContext, checks: string[]): Promise<void> {
  say("muster", `running ${verifier.options.setup ? "setup and " : ""}the checks on the base`);
  const context = verifier as RunnerContext & { repository: Repository };
  const { commit, setup, failed, flaky } = await checkBase(
    context,
    checks.map((run) => ({ run })),
  );
  if (flaky) warning("A check failed on the base and passed when it was run again, so it is flaky.");
  const [run, exit] = setup ? [verifier.options.setup, setup] : [failed[0]?.run, failed[0]?.exit];
  if (!exit || verifier.runner.stopped.aborted) return;
  const advice = /read-only file system|EROFS|operation not permitted/i.test(exit.output)
    ? "It writes outside its checkout: name the folder under `sandbox: { write: [...] }` in muster.yaml."
    : "It runs in a fresh checkout of your last commit, so it needs `setup` for dependencies and `copy` for ignored files.";
  throw new UserError(
    `\`${run}\` ${exit.how} on ${commit.slice(0, 12)}, before any work:\n\n${excerpt(exit.output, OUTPUT_CHARS)}\n\n${advice} ${ANYWAY}`,
  );
}

/** Asks each harness for one word, and stops when a role has none that answers. One at a usage limit has answered. */
export async function expectHarnessesAnswer(
  roles: RunnerContext[],
  report: (spent: object) => Promise<unknown>,
): Promise<void> {
  const failures = new Map<string, string | undefined>();
  for (const role of roles) {
    const found: (string | undefined)[] = [];
    for (const harness of role.harnesses.all) {
      const key = JSON.stringify([harness.name, harness.words]);
      if (!failures.has(key)) {
        const { ending, spent } = await probeRole(role, harness);
        role.runner.countSpend(spent);
        await report(spent);
        failures.set(key, ending.kind === "failed" ? ending.detail : undefined);
      }
      found.push(failures.get(key));
    }
    const failed = found.filter((detail) => detail !== undefined);
    if (role.runner.stopped.aborted) return;
    if (failed.length > 0 && failed.length === found.length)
      throw new UserError(
        `The ${role.role}'s harness does not answer. ${failed.join(" ")} Check that it runs and is signed in. ${ANYWAY}`,
      );
    role.harnesses.keepOnly(role.harnesses.all.filter((_, index) => found[index] === undefined));
    for (const detail of failed) role.runner.warnOnce(`${detail} The night goes on without that harness.`);
  }
}
