import { Waiters } from "../../../worker/doorbell/waiters.ts";
import { RateLimiter } from "../../../worker/runtime/rate-limit.ts";
import { Model } from "../model/model.ts";
import { faultyDatabase } from "./database.ts";
import { send } from "./network.ts";
import { createRandom } from "./random.ts";
import { Scheduler } from "./scheduler.ts";

const ADMIN_TOKEN = "simulated-admin-token";
const CALM = { database: 0, network: 0, keyless: 0, stall: 0, skewMs: 0, doorbell: "silent" };

/** One board, the unreliable world around it, and the model that watches. */
export class World {
  operations = 0;
  requests = 0;
  counts = {};
  faults = CALM;
  scheduler = new Scheduler();
  isolates = Array.from({ length: 3 }, () => ({ skewMs: 0, limiter: new RateLimiter() }));
  admin = { name: "admin", token: ADMIN_TOKEN };
  agents = [];
  /** The requests that the board is working on. */
  inFlight = new Set();
  #waiters = new Waiters();

  constructor(d1, seed, only) {
    this.d1 = d1;
    this.random = createRandom(seed);
    this.model = new Model(only);
    this.ledger = this.model.ledger;
    this.scheduler.takeOverGlobals(this.random);
  }

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
    return true;
  }

  /** Rates change as a run goes on, so that it has both storms and long races. */
  changeWeather() {
    const { pick } = this.random;
    this.#setFaults({
      database: pick([0, 0.01, 0.03, 0.1]),
      network: pick([0, 0.02, 0.1]),
      keyless: 0.05,
      stall: pick([0.002, 0.01, 0.03]),
      skewMs: pick([0, 2_000, 15_000]),
      doorbell: pick(["working", "silent", "broken"]),
    });
  }

  heal() {
    this.#setFaults(CALM);
  }

  #setFaults(faults) {
    this.faults = faults;
    for (const isolate of this.isolates) isolate.skewMs = this.random.between(-faults.skewMs, faults.skewMs);
  }

  /** How long one hop takes. A stall outlasts most leases, and may fall between a load and its commit. */
  latency() {
    const stalls = this.random.chance(this.faults.stall) && this.count("a request stalled");
    return this.random.between(1, stalls ? 30_000 : 400);
  }

  servicesFor({ skewMs }, delivery) {
    const { doorbell } = this.faults;
    const broken = () => Promise.reject(new Error("The doorbell is broken."));
    return {
      env: { MUSTER_ADMIN_TOKEN: ADMIN_TOKEN },
      db: faultyDatabase(this, delivery),
      now: () => this.scheduler.now + skewMs,
      randomId: () => crypto.randomUUID(),
      bell: {
        ring: async (news) => (doorbell === "broken" ? broken() : doorbell === "working" && this.#waiters.ring(news)),
        wait: (interest, ms) => (doorbell === "broken" ? broken() : this.#waiters.wait(interest, ms)),
      },
      fetch: async () => {
        await this.scheduler.sleep(this.latency());
        return new Response(null, { status: this.faults === CALM || this.random.chance(0.5) ? 200 : 503 });
      },
      defer: (work) => this.spawn(() => work),
    };
  }

  /** Starts something that runs beside all else. */
  spawn(work) {
    return work().catch((error) => this.model.breach("simulation", error.stack));
  }

  send(agent, name, input, saw) {
    return send(this, agent, name, input, saw);
  }

  /** Sends a request that nothing should get in the way of. */
  async must(agent, name, input) {
    const { reply, problem } = await this.send(agent, name, input);
    if (problem) throw new Error(`${name} ${JSON.stringify(input)} was refused: ${problem.code} ${problem.detail}`);
    return reply;
  }

  /** Resolves an escalation that it has read, after thinking for a while. */
  async resolve(agent, input, thinkMs = 0) {
    const saw = (await this.send(agent, "getTask", { id: input.id })).reply?.task;
    await this.scheduler.sleep(thinkMs);
    return saw && this.send(agent, "resolve", { ifMatch: saw.etag, ...input }, saw);
  }

  async hire(name, role, settings) {
    const { token } = await this.must(this.admin, "createAgent", { name, role, ...settings });
    this.agents.push({ name, role, token, received: new Set() });
    return this.agents.at(-1);
  }
}
