import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { openRepository, withRemote } from "../../client/git/repository.ts";
import { addressOf } from "../../client/github/address.ts";
import { GitHub } from "../../client/github/api.ts";
import { Lease } from "../../client/github/lease.ts";
import { GitHubSync } from "../../client/github/sync.ts";
import { applyConfig } from "../../client/night/project.ts";
import { rolesOf } from "../../client/night/roles.ts";
import { openRunner } from "../../client/runner/runner.ts";
import { operations } from "../../worker/protocol/table.ts";
import { startCli } from "../support/cli.ts";
import { newProject } from "../support/runner.ts";
import { startEmulator, startStandIn, tokenOf } from "./stand-in.ts";

/** Does what the brief's lines `RUN: …` say, and keeps the brief. */
export const AGENT = `cat > "$OUT/brief-$MUSTER_TASK"; sed -n 's/^.*RUN: //p' "$OUT/brief-$MUSTER_TASK" | sort -u | sh; echo "Done. Fixes #99, @maya"`;

/** Puts a project's `main` on a new bare remote, `origin`. */
export function addRemote(repo, name = "shop") {
  const bare = join(repo.out, "acme", `${name}.git`);
  execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", bare]);
  repo.git("remote", "add", "origin", bare);
  repo.git("push", "--quiet", "origin", "main");
  return bare;
}

/** Dies at the first write that it has not yet died both before and after, and does nothing from then on. */
function mortal(deaths) {
  const life = { over: false };
  life.guard = async (name, isWrite, act) => {
    const die = (when) => {
      if (isWrite && !life.over && !deaths.has(`${when} ${name}`)) life.over = !!deaths.add(`${when} ${name}`);
      if (life.over) throw new Error("killed");
    };
    die("before");
    const reply = await act();
    die("after");
    return reply;
  };
  return life;
}

/** One board and one emulator for a file. Each call of the result makes a repository with a project of its own. */
export function sharedGitHub() {
  let cli;
  let emulator;
  let count = 0;
  beforeAll(async () => {
    [cli, emulator] = await Promise.all([startCli(), startEmulator()]);
    vi.stubEnv("HOME", cli.home);
    vi.stubEnv("MUSTER_HOME", join(cli.home, "muster"));
    for (const name of ["GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ACTIONS"]) vi.stubEnv(name, undefined);
  });
  afterAll(() => Promise.all([cli.stop(), emulator.close()]));

  return async ({ pullRequests = "task", ...more } = {}) => {
    count += 1;
    const project = `shop${count}`;
    const board = cli.admin;
    const repo = newProject(cli, { "README.md": "A shop.\n" });
    const hub = await startStandIn(emulator, project, addRemote(repo, project));
    onTestFinished(() => {
      hub.stop();
      expect([...new Set(hub.faults)]).toEqual([]);
    });
    vi.stubEnv("OUT", repo.out);
    const settings = { issues: "muster", pullRequests, land: "night" };
    const config = { dir: repo.dir, project, check: "true", sandbox: false, github: settings, ...more };
    config.harness = { command: ["sh", "-c", AGENT] };
    await applyConfig(board, config, []);
    const repository = await withRemote(await openRepository(repo.dir), "origin");
    const address = addressOf(await repository.remote.url(), { url: hub.url });
    const warnings = [];

    /** As after a start on a fresh disk. */
    const start = ({ life, holder = "one", throttle = { enabled: false }, now } = {}) => {
      const github = new GitHub(address, tokenOf("robot"), { throttle, retry: { retryAfterBaseValue: 1 } });
      const guarded = { ...board };
      if (life) {
        const write = github.write.bind(github);
        github.write = (...args) => life.guard(JSON.stringify(args), true, () => write(...args));
        for (const [name, { method }] of Object.entries(operations))
          guarded[name] = (input) =>
            life.guard(name + JSON.stringify(input), method !== "GET", () => board[name](input));
      }
      const warn = (text) => life?.over || warnings.push(text);
      const lease = new Lease(board, project, holder, now);
      return new GitHubSync({ board: guarded, project, github, repository, settings, lease, say() {}, warn });
    };
    const sync = start();
    const deaths = new Set();
    const tasks = async () => (await board.listTasks({ project })).tasks;
    return {
      ...{ cli, board, project, repo, hub, warnings, start, sync, deaths, tasks },
      statuses: async () => (await tasks()).map(({ status }) => status),
      round: async () => expect([await sync.round(), warnings]).toEqual([true, expect.anything()]),
      /** A round that is killed before and after each of its writes, and started again each time. */
      async killedRound() {
        for (let life = { over: true }; life.over; ) {
          life = mortal(deaths);
          await start({ life }).round();
        }
      },
      /** Runs workers and a verifier until nothing can move. */
      async work() {
        const roles = rolesOf(config, new Map(), sync);
        await (await openRunner({ url: cli.board.url, token: cli.board.adminToken, roles, drain: true })).run();
      },
    };
  };
}
