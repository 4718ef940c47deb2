import { setMaxListeners } from "node:events";
import { type Client, createClient, type Role, type WorkHandler } from "../sdk/index.ts";
import { sleep } from "../sdk/time.ts";
import { coordinate, type Stage, verifierScript, workerScript } from "./scripts.ts";

export interface FleetOptions {
  url: string;
  workers: number;
  verifiers: number;
  paceMs: number;
  signal: AbortSignal;
  /** Hears when an agent is killed, and when it is back at the task that it held. */
  onLife: (change: "killed" | "resumed", agent: string, taskId: number) => void;
}

type Script = (stage: Stage) => WorkHandler;

/** One life of an agent, which begins with nothing but its token. Death cuts its connection and drops its memory. */
async function live(
  token: string,
  script: Script,
  options: FleetOptions,
  onJob: (taskId: number) => void,
): Promise<void> {
  const life = new AbortController();
  const board = createClient({
    url: options.url,
    token,
    fetch: (url, init) => (life.signal.aborted ? Promise.reject(new Error("killed")) : fetch(url, init)),
    sleep: (ms, signal) => sleep(life.signal.aborted ? 0 : ms, signal),
  });
  const handler = script({ paceMs: options.paceMs, die: () => life.abort() });
  await board.work(
    (job) => {
      onJob(job.brief.taskId);
      return handler(job);
    },
    {
      signal: AbortSignal.any([life.signal, options.signal]),
      graceSeconds: 0,
      onError: (error) => {
        if (!life.signal.aborted && !options.signal.aborted) console.error(error);
      },
    },
  );
}

async function keepRunning(name: string, token: string, script: Script, options: FleetOptions): Promise<void> {
  let held = 0;
  let diedOn: number | undefined;
  while (!options.signal.aborted) {
    await live(token, script, options, (taskId) => {
      if (taskId === diedOn) options.onLife("resumed", name, taskId);
      [held, diedOn] = [taskId, undefined];
    });
    if (options.signal.aborted) return;
    diedOn = held;
    options.onLife("killed", name, held);
    await sleep(options.paceMs * 2, options.signal);
  }
}

/** Runs the scripted agents until the signal stops them. */
export async function runFleet(admin: Client, options: FleetOptions): Promise<void> {
  const { url, paceMs, signal } = options;
  setMaxListeners(0, signal);
  const enrol = async (name: string, role: Role): Promise<string> =>
    (await admin.createAgent({ name, role })).token as string;
  const crew = (role: Role, count: number, script: Script): Promise<void>[] =>
    Array.from({ length: count }, async (_, index) => {
      const name = `scripted-${role}-${index + 1}`;
      await keepRunning(name, await enrol(name, role), script, options);
    });
  await Promise.all([
    ...crew("worker", options.workers, workerScript),
    ...crew("verifier", options.verifiers, verifierScript),
    enrol("scripted-coordinator", "coordinator").then((token) =>
      coordinate(createClient({ url, token }), paceMs, signal),
    ),
  ]);
}
