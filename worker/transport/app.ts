import { Hono } from "hono";
import { cors } from "hono/cors";
import { routePath } from "hono/route";
import { execute } from "../dispatch.ts";
import type { Operation } from "../protocol/operation.ts";
import { problemDocument } from "../protocol/problems.ts";
import { OPERATION_NAMES, operations } from "../protocol/table.ts";
import { credentialFor } from "../runtime/credentials.ts";
import type { Env, Services } from "../runtime/environment.ts";
import { SightingReporter } from "../runtime/presence.ts";
import { RateLimiter } from "../runtime/rate-limit.ts";
import { checkHealth } from "../runtime/serving.ts";
import { WriteCheck } from "../runtime/write-check.ts";
import { servicesFor } from "../services.ts";
import { consoleAsset } from "./console.ts";
import { OPENAPI_JSON } from "./descriptions.ts";
import { bearerToken, gatherInput } from "./input.ts";
import { expectOwnOrigin, serveMcp } from "./mcp/endpoint.ts";
import { problemOf, problemResponse } from "./problems.ts";
import { type Exchange, requestCredential, routeSignIn } from "./sign-in.ts";

const JSON_TYPE = "application/json";
/** It is half a megabyte, so it is encoded once. */
const OPENAPI_BYTES = new TextEncoder().encode(OPENAPI_JSON) as Uint8Array<ArrayBuffer>;

export type App = Hono<{ Bindings: Env }>;

/**
 * The board's HTTP face, with one route for each row of the table of operations.
 *
 * @example createApp({ now: () => clock.now }) // a board on a test's clock
 */
export function createApp(overrides: Partial<Services> = {}): App {
  const app: App = new Hono();
  const limiter = new RateLimiter();
  const writeCheck = new WriteCheck();
  const sightings = new SightingReporter();
  const servicesOf = (c: Exchange): Services => {
    const services: Services = {
      ...servicesFor(c.env, c.executionCtx),
      ...overrides,
      noteCaller: ({ name, role }, ask) =>
        sightings.report(services, {
          agent: name,
          ask,
          origin: role === "operator" ? new URL(c.req.url).origin : undefined,
        }),
    };
    return services;
  };

  // Any page may call the API, since it must bring a token to get anywhere.
  const allowOrigins = cors({ exposeHeaders: ["retry-after"], maxAge: 86_400 });
  app.use("/v1/*", (c, next) => (c.req.header("origin") ? allowOrigins(c, next) : next()));

  app.get("/healthz", async (c) => {
    credentialFor(c.env, "none");
    const health = await checkHealth(servicesOf(c));
    await writeCheck.expectWritable(servicesOf(c));
    return c.json(health);
  });
  app.get("/openapi.json", (c) => c.body(OPENAPI_BYTES, 200, { "content-type": JSON_TYPE }));

  for (const name of OPERATION_NAMES) {
    const operation: Operation = operations[name];
    app.on(operation.method, operation.path.replace(/\{(\w+)\}/g, ":$1"), async (c) => {
      const request = c.req.raw;
      const services = servicesOf(c);
      const reply = await execute(services, limiter, {
        name,
        credential: await requestCredential(c, services.now()),
        input: () => gatherInput(operation, request, c.req.param()),
        idempotencyKey: c.req.header("idempotency-key"),
        callId: c.req.header("muster-call-id"),
        signal: request.signal,
      });
      const textType =
        !operation.textType || c.req.header("accept")?.includes(JSON_TYPE) ? undefined : operation.textType;
      return new Response(textType ? (reply as { text: string }).text : JSON.stringify(reply), {
        headers: { "content-type": textType ?? JSON_TYPE, "cache-control": "no-store" },
      });
    });
  }

  app.all("/mcp", (c) => {
    const request = c.req.raw;
    expectOwnOrigin(request);
    const services = servicesOf(c);
    const credential = credentialFor(c.env, bearerToken(request));
    return serveMcp({ services, limiter, credential, signal: request.signal }, request);
  });

  routeSignIn(app, servicesOf, limiter);

  app.notFound(
    async (c) =>
      (await consoleAsset(c.env, c.req.raw)) ??
      problemResponse(
        problemDocument("not_found", `There is no ${c.req.method} route at this path.`, { hint: "See /openapi.json." }),
      ),
  );
  app.onError((error, c) => {
    const problem = problemOf(error, `${c.req.method} ${routePath(c)}`);
    if (problem.status >= 500) writeCheck.doubt();
    return problemResponse(problem);
  });
  return app;
}
