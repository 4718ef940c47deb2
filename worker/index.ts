import { sweepOnTimer } from "./operations/sweep/sweep.ts";
import { warmUp } from "./rehearsal.ts";
import type { Env } from "./runtime/environment.ts";
import { servicesFor } from "./services.ts";
import { createApp } from "./transport/app.ts";

export { Doorbell } from "./doorbell/doorbell.ts";

/** The build defines it. Tests that load the source have none. */
declare const RECORDING_JSON: string | undefined;

const app = createApp();
if (typeof RECORDING_JSON === "string") await warmUp(app, JSON.parse(RECORDING_JSON));

export default {
  fetch: app.fetch,
  async scheduled(_controller, env, execution): Promise<void> {
    await sweepOnTimer(servicesFor(env, execution));
  },
} satisfies ExportedHandler<Env>;
