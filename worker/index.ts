import { sweepOnTimer } from "./operations/sweep/sweep.ts";
import type { Env } from "./runtime/environment.ts";
import { servicesFor } from "./services.ts";
import { createApp } from "./transport/app.ts";

export { Doorbell } from "./doorbell/doorbell.ts";

export default {
  fetch: createApp().fetch,
  async scheduled(_controller, env, execution): Promise<void> {
    await sweepOnTimer(servicesFor(env, execution));
  },
} satisfies ExportedHandler<Env>;
