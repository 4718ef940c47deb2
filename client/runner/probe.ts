import { join } from "node:path";
import { withCheckout } from "../git/own-checkout.ts";
import { type Repository, tipOf } from "../git/repository.ts";
import type { Harness } from "../harnesses/harness.ts";
import { probeHarness } from "../harnesses/probe.ts";
import { agentPath } from "./agent-command.ts";
import { confinementOf } from "./confinement.ts";
import { childEnvironment, located } from "./shell.ts";
import type { RunnerContext } from "./slot.ts";

/** Tries a harness as a role would start it: in a checkout, and in the sandbox. */
export async function probeRole(context: RunnerContext, harness: Harness): ReturnType<typeof probeHarness> {
  const repository = context.repository as Repository;
  const at = {
    dir: join(context.folder, `probe-${process.pid}`),
    commit: await tipOf(repository, context.options.land),
  };
  return withCheckout(repository, at, (cwd) =>
    probeHarness(harness, {
      ...located(context, { cwd, signal: context.runner.stopped, log: "probe" }),
      // As for a reviewer, the hooks of `muster setup` stand back when there is a runner and no token.
      env: { ...childEnvironment(context, "_probe"), PATH: agentPath(context), MUSTER_RUN: "1", MUSTER_TOKEN: "" },
      confine: confinementOf(context),
    }),
  );
}
