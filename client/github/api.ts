import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import type { Address } from "./address.ts";
import { conditionalFetch } from "./conditional-fetch.ts";
import type { User } from "./replies.ts";

const Client = Octokit.plugin(paginateRest, retry, throttling);

const REPOSITORY = "/repos/{owner}/{repo}";
/** A longer wait is left to a later round, so that the night can still be stopped. */
const LONGEST_WAIT_SECONDS = 10;
const ACCESS_KNOWN_MS = 5 * 60_000;
const silent = (): void => {};

type Parameters = Record<string, unknown>;

/** What Octokit throws. No answer at all has the status 500. */
export interface GitHubError extends Error {
  status: number;
  response?: { headers: Record<string, string | undefined> };
}

export function isGitHubError(error: unknown, ...statuses: number[]): error is GitHubError {
  if (!(error instanceof Error) || error.name !== "HttpError") return false;
  return statuses.length === 0 || statuses.includes((error as GitHubError).status);
}

/** For `catch`, where a thing may have been deleted. */
export function unlessGone(error: unknown): undefined {
  if (!isGitHubError(error, 404, 410)) throw error;
}

/** GitHub asked for a pause, which has not ended. */
export class RateLimited extends Error {}

/** One repository's part of the REST API. Paths start below `/repos/OWNER/REPO`. */
export class GitHub {
  readonly address: Address;
  readonly #octokit: InstanceType<typeof Client>;
  readonly #writers = new Map<string, { writes: boolean; at: number }>();
  #pausedUntil = 0;

  /** `tuning` overrides the options of Octokit's plugins. */
  constructor(address: Address, token: string, tuning: { throttle?: object; retry?: object } = {}) {
    this.address = address;
    const onLimit = (seconds: number, _options: unknown, _octokit: unknown, tries: number): boolean => {
      if (seconds <= LONGEST_WAIT_SECONDS && tries === 0) return true;
      this.#pausedUntil = Date.now() + seconds * 1000;
      return false;
    };
    this.#octokit = new Client({
      auth: token,
      baseUrl: address.api,
      userAgent: "muster",
      log: { debug: silent, info: silent, warn: silent, error: silent },
      request: { fetch: conditionalFetch() },
      retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451], ...tuning.retry },
      throttle: { onRateLimit: onLimit, onSecondaryRateLimit: onLimit, ...tuning.throttle },
    });
  }

  /** `OWNER/REPO`. */
  get name(): string {
    return `${this.address.owner}/${this.address.repo}`;
  }

  get<Reply>(path: string, parameters?: Parameters): Promise<Reply> {
    return this.#send("GET", path, parameters);
  }

  /** Every page. */
  list<Item>(path: string, parameters: Parameters = {}): Promise<Item[]> {
    const route: string = `GET ${REPOSITORY}${path}`;
    return this.#call(() => this.#octokit.paginate<Item>(route, { ...this.#where, per_page: 100, ...parameters }));
  }

  /** Tried once: a write that failed may have happened, and only a new look can tell. */
  write<Reply>(method: "POST" | "PATCH", path: string, parameters: Parameters): Promise<Reply> {
    return this.#send(method, path, { ...parameters, request: { retries: 0 } });
  }

  /** Whether this is a person with write access. `author_association` would also pass members who can only read. */
  async canWrite(user: User | null): Promise<boolean> {
    if (!user || user.type === "Bot") return false;
    const known = this.#writers.get(user.login);
    if (known && Date.now() - known.at < ACCESS_KNOWN_MS) return known.writes;
    const access = await this.get<{ permission: string }>("/collaborators/{username}/permission", {
      username: user.login,
    }).catch(unlessGone);
    const writes = access?.permission === "admin" || access?.permission === "write";
    this.#writers.set(user.login, { writes, at: Date.now() });
    return writes;
  }

  get #where(): Parameters {
    return { owner: this.address.owner, repo: this.address.repo };
  }

  #send<Reply>(method: string, path: string, parameters?: Parameters): Promise<Reply> {
    const route: string = `${method} ${REPOSITORY}${path}`;
    return this.#call(async () => (await this.#octokit.request(route, { ...this.#where, ...parameters })).data);
  }

  async #call<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    this.#expectNoPause();
    return request().catch((error: unknown) => {
      this.#expectNoPause();
      throw error;
    });
  }

  #expectNoPause(): void {
    if (Date.now() < this.#pausedUntil)
      throw new RateLimited(`GitHub's rate limit holds until ${new Date(this.#pausedUntil).toLocaleTimeString()}.`);
  }
}
