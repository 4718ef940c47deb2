import { execute } from "../../../worker/dispatch.ts";
import { Refusal } from "../../../worker/rules/refusal.ts";
import { credentialFor } from "../../../worker/runtime/credentials.ts";

const TRIES = 4;
const LOST = { problem: { code: "lost" } };

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

/** One arrival of a request at some copy of the Worker. It resolves with `{ reply }` or `{ problem }`. */
async function deliver(world, request, callId) {
  const isolate = world.random.pick(world.isolates);
  const delivery = {
    request,
    callId,
    logged: world.model.events.length,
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
    callId,
    onReplay: () => {
      delivery.replayed = true;
    },
  }).then(
    (reply) => ({ reply: overTheWire(reply) }),
    (error) => ({ problem: error instanceof Refusal ? error.problem : { code: "internal", detail: error.stack } }),
  );
  world.inFlight.delete(request);
  world.count(`${request.name}: ${outcome.problem?.code ?? "ok"}`);
  world.model.answered(delivery, outcome);
  return outcome;
}

async function exchange(world, request, callId) {
  const { random, scheduler, faults } = world;
  const happens = (fault) => random.chance(faults.network) && world.count(fault);
  if (request.key && happens("a request was repeated")) {
    const lateMs = random.pick([0, 300, 30_000]);
    world.spawn(() => scheduler.sleep(lateMs).then(() => deliver(world, request, callId)));
  }
  await scheduler.sleep(world.latency());
  if (happens("a request was lost")) return LOST;
  const outcome = await deliver(world, request, callId);
  return happens("a reply was lost") ? LOST : outcome;
}

/** One call, as a client makes it: it tries again after an outage, unless it has no idempotency key. */
async function call(world, request) {
  request.calls += 1;
  const callId = `${request.key}.${request.calls}`;
  for (let tries = 1; ; tries += 1) {
    const outcome = await exchange(world, request, callId);
    if (!request.key || tries === TRIES || !["lost", "unavailable"].includes(outcome.problem?.code)) return outcome;
  }
}

/** Sends a request. `saw` is the task that a decision was made on, and `runAgain` reuses the key, as a script would. */
export async function send(world, agent, name, input = {}, saw = undefined) {
  world.requests += 1;
  const key = world.random.chance(world.faults.keyless) ? undefined : `k${world.requests}`;
  const request = { agent: agent.name, token: agent.token, name, input, key, saw, calls: 0, commits: [] };
  const runAgain = async () => key && world.count("a key was reused") && call(world, request);
  return { ...(await call(world, request)), runAgain };
}
