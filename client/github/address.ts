import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { UserError } from "../common/user-error.ts";

/** A repository, and the API that serves it. */
export interface Address {
  api: string;
  /** As `gh` knows it. */
  host: string;
  owner: string;
  repo: string;
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])$/;

function apiOf(url: URL): string {
  if (url.protocol !== "https:" && !LOOPBACK.test(url.hostname))
    throw new UserError(`github.url must begin with https://, since the token is sent to it.`);
  const path = url.pathname.replace(/\/+$/, "");
  if (path.endsWith("/api/v3") || url.hostname.startsWith("api.")) return url.origin + path;
  return /(^github|\.ghe)\.com$/.test(url.hostname) ? `https://api.${url.hostname}` : `${url.origin}/api/v3`;
}

/** Reads a git remote's address. A host other than github.com gets the token only if the settings name it. */
export function addressOf(remoteUrl: string, settings: { url?: string; repository?: string }): Address {
  const path = settings.repository ?? remoteUrl.replace(/(\.git)?\/*$/, "");
  const [, owner, repo] = /(?:^|[/:])([\w.-]+)\/([\w.-]+)$/.exec(path) ?? [];
  if (!owner || !repo) throw new UserError("Name the repository in muster.yaml: `github: { repository: OWNER/NAME }`.");
  if (!settings.url && !settings.repository && !/^(\w+:\/\/)?([^/@]+@)?(ssh\.|www\.)?github\.com[/:]/i.test(remoteUrl))
    throw new UserError(
      "The remote is not on github.com. For GitHub Enterprise, set `github.url` in muster.yaml. For an SSH alias, set `github.repository`.",
    );
  const url = new URL(settings.url ?? "https://github.com");
  return { api: apiOf(url), host: url.host.replace(/^api\./, ""), owner, repo };
}

export async function findToken({ host }: Address): Promise<string> {
  const given = process.env.GITHUB_TOKEN?.trim() || process.env.GH_TOKEN?.trim();
  if (given) return given;
  const asked = await promisify(execFile)("gh", ["auth", "token", "--hostname", host]).catch(() => undefined);
  if (asked?.stdout.trim()) return asked.stdout.trim();
  throw new UserError(`There is no token for ${host}. Set GITHUB_TOKEN, or run \`gh auth login --hostname ${host}\`.`);
}
