import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { randomToken } from "../common/admin-token.ts";
import { musterHome } from "../common/paths.ts";
import { readIfPresent, writePrivate } from "../common/private-files.ts";

/**
 * This user's copy of a deployed board's admin token, since Cloudflare never shows a secret again. A new one is
 * saved before it is sent, and replaces the old one only after, so that no interruption loses the one in force.
 */
export class AdminSecret {
  readonly path: string;
  readonly nextPath: string;
  /** The new token as wrangler reads it. An interrupted run leaves it here, and not among temporary files. */
  readonly uploadPath: string;

  constructor(account: string, board: string) {
    this.path = join(musterHome(), "deployed", encodeURIComponent(account), `${board}.token`);
    this.nextPath = `${this.path}.next`;
    this.uploadPath = `${this.nextPath}.json`;
  }

  get current(): string | undefined {
    return readIfPresent(this.path)?.trim();
  }

  /** Whether an earlier run made a token and did not see it through. */
  get pending(): boolean {
    return existsSync(this.nextPath);
  }

  prepare(): string {
    const token = readIfPresent(this.nextPath)?.trim() ?? randomToken();
    writePrivate(this.nextPath, `${token}\n`);
    writePrivate(this.uploadPath, JSON.stringify({ MUSTER_ADMIN_TOKEN: token }));
    return token;
  }

  confirm(): void {
    renameSync(this.nextPath, this.path);
    rmSync(this.uploadPath, { force: true });
  }
}
