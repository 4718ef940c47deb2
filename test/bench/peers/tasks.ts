// Each starts a peer, and returns a function that takes one task of one step from filing to done.
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { freePort, startServer } from "./programs.ts";

/** A library in this process, so it has no HTTP and no authentication. It has no steps: the result goes with the end. */
export async function pgBoss(stack, modules, url) {
  const { PgBoss } = await import(pathToFileURL(createRequire(`${modules}/`).resolve("pg-boss")));
  const boss = await new PgBoss(url).start();
  stack.defer(() => boss.stop({ graceful: false }));
  await boss.createQueue("bench");
  return async (title) => {
    await boss.send("bench", { title });
    const [job] = await boss.fetch("bench");
    const { affected } = await boss.complete("bench", job.id, { ok: true });
    if (affected !== 1) throw new Error(`pg-boss did not complete ${job.id}.`);
  };
}

/** Its one agent never wakes, and it has no PATH on which to find a coding agent. A comment stands for the step. */
export async function paperclip(stack, modules, url, home, fetch) {
  const port = await freePort();
  const env = {
    ...{ HOME: home, PAPERCLIP_HOME: home, PATH: home, DATABASE_URL: url, HOST: "127.0.0.1", PORT: String(port) },
    ...{ PAPERCLIP_DEPLOYMENT_MODE: "local_trusted", PAPERCLIP_MIGRATION_AUTO_APPLY: "true", NODE_ENV: "production" },
    ...{ PAPERCLIP_TELEMETRY_DISABLED: "1", DO_NOT_TRACK: "1", PAPERCLIP_ANNOUNCEMENTS_ENABLED: "false" },
    ...{ HEARTBEAT_SCHEDULER_ENABLED: "false", PAPERCLIP_DB_BACKUP_ENABLED: "false", SERVE_UI: "false" },
  };
  const call = async (method, path, body) => {
    const init = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`http://127.0.0.1:${port}/api${path}`, init);
    if (!response.ok) throw new Error(`Paperclip answered ${response.status} to ${method} ${path}: ${response.text}`);
    return response.json();
  };
  const script = join(modules, "@paperclipai/server/dist/index.js");
  await startServer(stack, process.execPath, [script], { cwd: home, env }, () => call("GET", "/health"));
  const company = `/companies/${(await call("POST", "/companies", { name: "Bench" })).id}`;
  const { id: agentId } = await call("POST", `${company}/agents`, {
    ...{ name: "Worker", adapterType: "process", adapterConfig: { command: "/bin/true" } },
    runtimeConfig: { heartbeat: { enabled: false, wakeOnDemand: false } },
  });
  return async (title) => {
    const issue = `/issues/${(await call("POST", `${company}/issues`, { title, status: "todo" })).id}`;
    await call("POST", `${issue}/checkout`, { agentId, expectedStatuses: ["todo"] });
    await call("POST", `${issue}/comments`, { body: "ok" });
    const { status } = await call("PATCH", issue, { status: "done" });
    if (status !== "done") throw new Error(`Paperclip left ${issue} ${status}.`);
  };
}
