import { existsSync } from "node:fs";
import { join } from "node:path";
import { pushCredentials } from "../common/environment.ts";
import { excerpt } from "../common/excerpt.ts";
import { withLock } from "../common/locks.ts";
import { UserError } from "../common/user-error.ts";
import { sleep } from "../sdk/time.ts";
import { GitError, type GitResult, git, resolveRevision, tryGit } from "./exec.ts";

/** The remote could not be reached, or refused. No task is to blame. */
export class RemoteError extends GitError {}

const READ_TRIES = 3;
const CAUSE_CHARS = 600;
// Git would wait for ever on a connection that has gone silent.
const LIMITS = { GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "120" };

/** One of the repository's remotes. Only its git commands are given the credential that pushes. */
export class Remote {
  readonly name: string;
  /** Its default branch. Work starts there, so a commit that the user has not pushed stays private. */
  trunk = "";
  readonly #root: string;
  readonly #shared: string;

  private constructor(root: string, shared: string, name: string) {
    this.#root = root;
    this.#shared = shared;
    this.name = name;
  }

  static async open({ root, shared }: { root: string; shared: string }, name: string): Promise<Remote> {
    if (!(await git(root, ["remote"])).split("\n").includes(name) || name.startsWith("-"))
      throw new UserError(`${root} has no remote called ${name}. Add it with \`git remote add\`.`);
    const remote = new Remote(root, shared, name);
    const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(await remote.#read(["ls-remote", "--symref", name, "HEAD"]));
    // A bare repository's HEAD may name a branch that was never pushed.
    remote.trunk = head?.[1] ?? (await tryGit(root, ["branch", "--show-current"])).stdout.trim();
    const tip = await remote.tip(remote.trunk);
    if (!tip) throw new UserError(`${name} has no default branch. Push one first: \`git push ${name} HEAD\`.`);
    const trial = await remote.#run(["push", "--dry-run", name, `${tip}:refs/heads/muster/trial`]);
    if (!trial.ok) throw remote.failure("push to", trial);
    return remote;
  }

  url(): Promise<string> {
    return git(this.#root, ["config", "--get", `remote.${this.name}.url`]);
  }

  failure(what: string, { stderr, stdout }: GitResult): RemoteError {
    return new RemoteError(`Cannot ${what} ${this.name}: ${excerpt(stderr || stdout, CAUSE_CHARS)}`);
  }

  /** The refs that it has among these, which may end in `*`. Their commits are here on return. */
  fetch(patterns: string[]): Promise<Map<string, string>> {
    // Two fetches of one ref would fail each other.
    return withLock(join(this.#shared, "fetch.lock"), async () => {
      const lines = (await this.#read(["ls-remote", "--refs", this.name, ...patterns])).split("\n");
      const refs = new Map<string, string>();
      for (const [id, ref] of lines.map((line) => line.split("\t"))) {
        // ls-remote also matches the end of a longer name.
        if (!id || !ref || !patterns.some((it) => (it.endsWith("*") ? ref.startsWith(it.slice(0, -1)) : ref === it)))
          continue;
        const copy = ref
          .replace(/^refs\/heads\//, `refs/remotes/${this.name}/`)
          .replace(/^refs\/pull/, "refs/muster/pull");
        const known = (await resolveRevision(this.#root, copy)) === id;
        if (!known) {
          const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
          await this.#read(["fetch", ...flags, this.name, `+${ref}:${copy}`]);
          if (this.#usesLfs()) await this.#read(["lfs", "fetch", this.name, copy]);
        }
        refs.set(ref, known ? id : await git(this.#root, ["rev-parse", copy]));
      }
      return refs;
    });
  }

  async tip(branch: string): Promise<string | undefined> {
    return (await this.fetch([`refs/heads/${branch}`])).get(`refs/heads/${branch}`);
  }

  /**
   * Changes refs, all or none. An empty `to` deletes. With `from`, the ref must be there still, or missing if that is
   * empty. With neither `from` nor `replace`, it may only move forward.
   */
  async push(changes: { ref: string; to: string; from?: string; replace?: boolean }[]): Promise<GitResult> {
    const commits = changes.flatMap(({ to }) => to || []);
    // The hook that would upload large files does not run.
    if (this.#usesLfs() && commits.length > 0) await this.#read(["lfs", "push", this.name, ...commits]);
    const expected = changes.flatMap(({ ref, from }) =>
      from === undefined ? [] : `--force-with-lease=${ref}:${from}`,
    );
    const refspecs = changes.map(({ ref, to, replace }) => `${replace ? "+" : ""}${to}:${ref}`);
    const flags = ["--quiet", "--atomic", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    return this.#run(["push", ...flags, ...expected, this.name, ...refspecs]);
  }

  #usesLfs(): boolean {
    return existsSync(join(this.#shared, "../lfs/objects"));
  }

  #run(args: string[]): Promise<GitResult> {
    return tryGit(this.#root, args, { env: { ...LIMITS, ...pushCredentials() } });
  }

  /** For commands that are safe to repeat. */
  async #read(args: string[]): Promise<string> {
    for (let tries = 1; ; tries += 1) {
      const result = await this.#run(args);
      if (result.ok) return result.stdout;
      if (tries === READ_TRIES) throw this.failure("reach", result);
      await sleep(500 * tries);
    }
  }
}
