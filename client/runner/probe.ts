import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../common/user-error.ts";
import { withCheckout } from "../git/own-checkout.ts";
import { type Repository, tipOf } from "../git/repository.ts";
import type { Harness } from "../harnesses/harness.ts";
import { probeHarness } from "../harnesses/probe.ts";
import { agentPath } from "./agent-command.ts";
import { confinementOf } from "./confinement.ts";
import { childEnvironment, located } from "./shell.ts";
import type { RunnerContext } from "./slot.ts";

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** A word of the command that names a file of the user's which a fresh checkout lacks. */
function uncommittedFile({ root, prefix }: Repository, { words }: Harness, cwd: string): string | undefined {
  const paths = words.filter((word) => /^[\w./-]{1,200}$/.test(word));
  return paths.find((path) => isFile(resolve(root, prefix, path)) && !isFile(resolve(cwd, path)));
}

/** Tries a harness as a role would start it: in a checkout, and in the sandbox. */
export async function probeRole(context: RunnerContext, harness: Harness): ReturnType<typeof probeHarness> {
  const repository = context.repository as Repository;
  const at = {
    dir: join(context.folder, `probe-${process.pid}`),
    commit: await tipOf(repository, context.options.land),
  };
  return withCheckout(repository, at, async (cwd) => {
    const missing = uncommittedFile(repository, harness, cwd);
    if (missing)
      throw new UserError(
        `The harness needs ${missing}, which agents' checkouts lack. Commit it, or give its full path.`,
      );
    return probeHarness(harness, {
      ...located(context, { cwd, signal: context.runner.stopped, log: "probe" }),
      // As for a reviewer, the hooks of `muster setup` stand back when there is a runner and no token.
      env: { ...childEnvironment(context, "_probe"), PATH: agentPath(context), MUSTER_RUN: "1", MUSTER_TOKEN: "" },
      confine: confinementOf(context),
    });
  });
}
