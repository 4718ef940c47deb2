import { join } from "node:path";
import { musterHome } from "./paths.ts";
import { readIfPresent, writePrivate } from "./private-files.ts";

export function adminTokenPath(): string {
  return join(musterHome(), "admin-token");
}

export function randomToken(): string {
  return `mst_${Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("hex")}`;
}

export function savedAdminToken(): string | undefined {
  return process.env.MUSTER_ADMIN_TOKEN || readIfPresent(adminTokenPath())?.trim() || undefined;
}

/** `MUSTER_ADMIN_TOKEN`, or else one that is made once and kept for this user. */
export function ensureAdminToken(): string {
  const token = savedAdminToken() ?? randomToken();
  if (token !== savedAdminToken()) writePrivate(adminTokenPath(), `${token}\n`);
  return token;
}
