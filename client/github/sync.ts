import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { withhold } from "../common/environment.ts";
import { musterHome } from "../common/paths.ts";
import { readIfPresent, writePrivate } from "../common/private-files.ts";
import { UserError } from "../common/user-error.ts";
import { messageOf } from "../runner/log.ts";
import { openLandingBranch } from "../runner/verify/landing-branch.ts";
import { sleep } from "../sdk/time.ts";
import { addressOf, findToken } from "./address.ts";
import { GitHub, isGitHubError, RateLimited } from "./api.ts";
import type { Bridge } from "./bridge.ts";
import { IssueSync } from "./issues.ts";
import { Lease } from "./lease.ts";
import { expectPermissions } from "./permissions.ts";
import { ProjectView } from "./project-view.ts";
import { openPullBranch } from "./pull-branches.ts";
import { deliveriesOf, PullSync } from "./pulls.ts";
import { askingTasks, relayQuestion } from "./questions.ts";

const ROUND_MS = 60_000;

function isOutage(error: unknown): boolean {
  return error instanceof RateLimited || (isGitHubError(error) && error.status >= 429 && error.status !== 451);
}

/** Lets this machine take its lease back at once after a crash. */
function machineId(): string {
  const path = join(musterHome(), "machine-id");
  const id = readIfPresent(path) ?? randomUUID();
  writePrivate(path, id);
  return id;
}

/** Keeps a project and a repository on GitHub in step. All that it must remember is on the one or the other. */
export class GitHubSync {
  readonly #bridge: Bridge;
  readonly #view: ProjectView;
  readonly #issues: IssueSync | undefined;
  readonly #pulls: PullSync;

  constructor(bridge: Bridge) {
    const { board, project, settings } = bridge;
    this.#bridge = bridge;
    this.#view = new ProjectView(board, project);
    this.#issues = settings.issues ? new IssueSync(bridge, settings.issues) : undefined;
    this.#pulls = new PullSync(bridge, this.#view);
  }

  static async open(
    given: Omit<Bridge, "github" | "lease">,
    where: Parameters<typeof addressOf>[1],
  ): Promise<GitHubSync> {
    const { board, project, repository, settings } = given;
    const { remote } = repository;
    if (settings.pullRequests === "night" && settings.land === remote.trunk)
      throw new UserError(
        `A pull request cannot go from ${remote.trunk} to itself. Set another \`land\` in muster.yaml.`,
      );
    const address = addressOf(await remote.url(), where);
    const token = await findToken(address);
    withhold(token);
    return new GitHubSync({
      ...given,
      github: new GitHub(address, token),
      lease: new Lease(board, project, machineId()),
    });
  }

  /** Stops for a missing permission, and not for an outage. */
  async check(): Promise<void> {
    await expectPermissions(this.#bridge).catch((error: unknown) => {
      if (!isOutage(error)) throw error;
      this.#bridge.warn(`The token's permissions could not be checked: ${messageOf(error)}`);
    });
  }

  /** For the runner's option of this name. */
  async landingFor(taskId: number): Promise<{ branch: string } | { question: string }> {
    const { repository, settings } = this.#bridge;
    if (settings.pullRequests === "task") return openPullBranch(this.#bridge, taskId);
    // GitHub may delete the night's branch when its pull request is merged.
    if (!(await repository.branches.tip(settings.land))) await openLandingBranch(repository, settings.land);
    return { branch: settings.land };
  }

  /** Looks at both sides once, and does what is due. What fails is due in the next round too. Returns whether all went well. */
  async round(): Promise<boolean> {
    const [bridge, view] = [this.#bridge, this.#view];
    let well = true;
    const fail = (error: unknown): void => {
      well = false;
      bridge.warn(`Part of the work with GitHub must wait, and will be tried again: ${messageOf(error)}`);
    };
    // One issue's or one branch's fault must not hold up the others.
    const failAlone = (error: unknown): unknown => (isOutage(error) ? Promise.reject(error) : fail(error));
    try {
      if (!(await bridge.lease.take())) {
        bridge.warn("Another machine keeps GitHub in step. This one takes over within ten minutes of its end.");
        return true;
      }
      await this.#issues?.run().catch(failAlone);
      await view.refresh();
      for (const task of this.#issues ? askingTasks(bridge, view) : [])
        await relayQuestion(bridge, view, task).catch(failAlone);
      for (const delivery of bridge.settings.pullRequests ? deliveriesOf(bridge, view) : [])
        await this.#pulls.follow(delivery).catch(failAlone);
      if (bridge.settings.pullRequests === "task") await this.#pulls.removeUnusedBranches();
    } catch (error) {
      fail(error);
    }
    return well;
  }

  /** Goes round while `work` runs, and once more for what it finished last. Returns whether that went well. */
  async during(work: () => Promise<void>): Promise<boolean> {
    const ended = new AbortController();
    const rounds = (async () => {
      for (await sleep(ROUND_MS, ended.signal); !ended.signal.aborted; await sleep(ROUND_MS, ended.signal))
        await this.round();
    })();
    try {
      await work().finally(() => {
        ended.abort();
        return rounds;
      });
      return await this.round();
    } finally {
      await this.#bridge.lease.release().catch(() => {});
    }
  }
}
