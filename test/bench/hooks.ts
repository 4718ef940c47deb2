// Times each kind of hook call against `node -e 0`, and fails if one takes more than twice as long.
import { spawnSync } from "node:child_process";
import { cpus, loadavg } from "node:os";
import { MUSTER, startCli, startProcess } from "../support/cli.ts";
import { makeHeartbeatsDue, newProject, PAYLOADS } from "../support/hooks.ts";

const ROUNDS = Number(process.argv[2] ?? 30);
const TARGET = 2;
const FILES = 500;

const cli = await startCli();
const sources = Array.from({ length: FILES }, (_, n) => [`src/${n % 20}/${n}.ts`, `export const n = ${n};\n`]);
const project = newProject(cli.home, Object.fromEntries(sources));
const payloads = PAYLOADS.claude(project.dir);
const worker = await cli.agent("worker", "worker");
// Extra certificates are read as Node starts, which would pad the baseline.
const env = { ...cli.env, ...worker.env, NODE_EXTRA_CA_CERTS: undefined };

async function time(args, input) {
  const began = performance.now();
  const outcome = await startProcess(process.execPath, args, { env, input, cwd: project.dir }).done;
  if (outcome.code !== 0 || outcome.stderr) throw new Error(`${args.join(" ")} failed: ${outcome.stderr}`);
  return { ms: performance.now() - began, stdout: outcome.stdout };
}

const edit = (round) => project.write("src/0/0.ts", `export const n = "${round}";\n`);
const held = async () => (await worker.client.resume()).allocations[0].allocation;

/** In the order of a task's life. Each call must print what `prints` matches, so none is timed doing nothing. */
const CALLS = [
  { name: "Stop, with nothing to offer", payload: payloads.stop(), prints: /^$/ },
  {
    name: "Stop, claiming a task",
    prepare: (round) => cli.admin.propose({ title: `Task ${round}`, scope: ["src/**"] }),
    payload: payloads.stop(),
    prints: /next task/,
  },
  { name: "SessionStart", payload: payloads.start("compact"), prints: /# Task/ },
  {
    name: "PostToolUse, with a heartbeat",
    prepare: () => makeHeartbeatsDue(cli.home),
    payload: payloads.after(payloads.shell("ls")),
    prints: /^$/,
  },
  { name: "PostToolUse, throttled", payload: payloads.after(payloads.shell("pwd")), prints: /^$/ },
  { name: "PostToolUse, a repeat", payload: payloads.after(payloads.shell("pwd")), prints: /^$/ },
  { name: "PreToolUse, a command", payload: payloads.before(payloads.shell("git push")), prints: /deny/ },
  { name: "PreToolUse, an edit", payload: payloads.before(payloads.edit("src/0/0.ts")), prints: /^$/ },
  { name: "Stop, recording a step", prepare: edit, payload: payloads.stop(), prints: /99 step/ },
  {
    name: "PreToolUse, a submit",
    prepare: (round) => edit(`${round} again`),
    payload: payloads.before(payloads.board("submit")),
    prints: /^$/,
  },
];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

try {
  await cli.admin.updatePolicy({ deniedCommands: ["git push"], requestsPerMinute: 1e6 });
  const samples = CALLS.map(() => []);
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, { name, prepare, payload, prints }] of CALLS.entries()) {
      await prepare?.(round);
      // Each call has its own baseline beside it, so that a busy moment slows both.
      const baseline = await time(["-e", "0"]);
      const hook = await time([MUSTER, "hook"], JSON.stringify(payload));
      if (!prints.test(hook.stdout)) throw new Error(`${name} printed: ${hook.stdout}`);
      samples[index].push({ hook: hook.ms, baseline: baseline.ms });
    }
    const { task } = await worker.client.submit({ id: (await held()).id });
    await cli.admin.cancel({ id: task.id });
  }
  const rows = CALLS.map(({ name }, index) => ({
    call: name,
    "hook ms": Math.round(median(samples[index].map(({ hook }) => hook))),
    "node -e 0 ms": Math.round(median(samples[index].map(({ baseline }) => baseline))),
    ratio: Number(median(samples[index].map(({ hook, baseline }) => hook / baseline)).toFixed(2)),
  }));
  const git = spawnSync("git", ["--version"], { encoding: "utf8" }).stdout.trim();
  console.log(`Medians of ${ROUNDS} pairs, ${FILES} files. Node ${process.versions.node}, ${git}.`);
  console.log(`${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}.`);
  console.table(rows);
  for (const { call } of rows.filter(({ ratio }) => ratio > TARGET)) {
    console.error(`Over the target of ${TARGET}: ${call}.`);
    process.exitCode = 1;
  }
} finally {
  await cli.stop();
}
