import { execute } from "../../../worker/dispatch.ts";
import { Refusal } from "../../../worker/rules/refusal.ts";
import { credentialFor } from "../../../worker/runtime/credentials.ts";

const TRIES = 4;
const LOST = { problem: { code: "lost" } };

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

/** One arrival of a request at some copy of the Worker. It resolves with `{ reply }` or `{ problem }`. */
async function deliver(world, request) {
  const isolate = world.random.pick(world.isolates);
  const delivery = {
    request,
    arrivedAt: world.scheduler.now + isolate.skewMs,
    commits: [],
    isReplay: request.commits.length > 0,
  };
  const services = world.servicesFor(isolate, delivery);
  world.operations += 1;
  world.inFlight.add(request);
  const outcome = await execute(services, isolate.limiter, {
    name: request.name,
    credential: credentialFor(services.env, request.token),
    input: () => overTheWire(request.input),
    idempotencyKey: request.key,
  }).then(
    (reply) => ({ reply: overTheWire(reply) }),
    (error) => ({ problem: error instanceof Refusal ? error.problem : { code: "internal", detail: error.stack } }),
  );
  world.inFlight.delete(request);
  world.count(`${request.name}: ${outcome.problem?.code ?? "ok"}`);
  world.model.answered(delivery, outcome);
  return outcome;
}

async function exchange(world, request) {
  const { random, scheduler, faults } = world;
  const happens = (fault) => random.chance(faults.network) && world.count(fault);
  if (request.key && happens("a request was repeated")) {
    const lateMs = random.pick([0, 300, 30_000]);
    world.spawn(() => scheduler.sleep(lateMs).then(() => deliver(world, request)));
  }
  await scheduler.sleep(world.latency());
  if (happens("a request was lost")) return LOST;
  const outcome = await deliver(world, request);
  return happens("a reply was lost") ? LOST : outcome;
}

/** Sends a request as a client would: again after an outage, unless it has no idempotency key. */
export async function send(world, agent, name, input = {}) {
  world.requests += 1;
  const key = world.random.chance(world.faults.keyless) ? undefined : `k${world.requests}`;
  const request = { agent: agent.name, token: agent.token, name, input, key, commits: [] };
  for (let tries = 1; ; tries += 1) {
    const outcome = await exchange(world, request);
    if (!key || tries === TRIES || !["lost", "unavailable"].includes(outcome.problem?.code)) return outcome;
  }
}
