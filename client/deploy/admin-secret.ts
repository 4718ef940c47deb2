import { existsSync, renameSync } from "node:fs";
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

  constructor(account: string, board: string) {
    this.path = join(musterHome(), "deployed", encodeURIComponent(account), `${board}.token`);
    this.nextPath = `${this.path}.next`;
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
    return token;
  }

  confirm(): void {
    renameSync(this.nextPath, this.path);
  }
}
