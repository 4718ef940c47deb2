import { openRepository, withRemote } from "../git/repository.ts";
import type { GitHubSync } from "../github/sync.ts";
import { say, warning } from "../runner/log.ts";
import type { Client } from "../sdk/index.ts";
import type { Config } from "./config/find.ts";
import { DEFAULT_BRANCH, remoteOf } from "./roles.ts";

/** Joins the project to GitHub, if muster.yaml asks for that. Only then is Octokit loaded. */
export async function openGitHub(board: Client, config: Config): Promise<GitHubSync | undefined> {
  const { github, project, dir, land = DEFAULT_BRANCH } = config;
  if (!github) return undefined;
  const { GitHubSync } = await import("../github/sync.ts");
  const repository = await withRemote(await openRepository(dir), remoteOf(config) as string);
  const warned = new Set<string>();
  const warn = (text: string): void => {
    if (!warned.has(text)) warning(text);
    warned.add(text);
  };
  const settings = { issues: github.issues, pullRequests: github.pullRequests ?? "task", land };
  const sync = await GitHubSync.open(
    { board, project, repository, settings, say: (text) => say("github", text), warn },
    github,
  );
  await sync.check();
  return sync;
}
