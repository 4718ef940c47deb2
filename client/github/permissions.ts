import { UserError } from "../common/user-error.ts";
import { type GitHub, isGitHubError } from "./api.ts";
import type { Bridge } from "./bridge.ts";

async function expectRepository(github: GitHub): Promise<void> {
  const { full_name } = await github.get<{ full_name: string }>("").catch((error: unknown) => {
    if (isGitHubError(error, 401))
      throw new UserError(`${github.address.host} refuses the token. It may have expired.`);
    if (!isGitHubError(error, 403, 404)) throw error;
    throw new UserError(`The token cannot see ${github.name} on ${github.address.host}: ${error.message}`);
  });
  // GitHub answers to an old name, but its issues bear the new one, and would pass for another repository's.
  if (full_name.toLowerCase() !== github.name.toLowerCase())
    throw new UserError(
      `${github.name} is now ${full_name}. Set that in the remote's address or \`github.repository\`.`,
    );
}

/** Names every permission that the night would miss. */
export async function expectPermissions({ github, settings, repository }: Bridge): Promise<void> {
  await expectRepository(github);
  const ref = repository.remote.trunk;
  // A token does not list its permissions. These writes can never succeed: they get 422 if allowed, and 403 if not.
  const trials: Record<string, false | (() => Promise<unknown>)> = {
    // Anyone may open an issue in a public repository, but only its writers may ask who else writes.
    "write access for its owner": () =>
      github.get("/collaborators/{username}/permission", { username: github.address.owner }),
    "Issues (write)": !!settings.issues && (() => github.write("POST", "/issues", { title: "" })),
    ...(settings.pullRequests && {
      "Pull requests (write)": () => github.write("POST", "/pulls", { title: "", head: ref, base: ref }),
      "Checks (read)": () => github.get("/commits/{ref}/check-runs", { ref, per_page: 1 }),
      "Commit statuses (read)": () => github.get("/commits/{ref}/status", { ref, per_page: 1 }),
      "Actions (read)": () => github.get("/actions/runs", { per_page: 1 }),
    }),
  };
  const missing: string[] = [];
  for (const [permission, trial] of Object.entries(trials)) {
    if (!trial) continue;
    await trial().catch((error: unknown) => {
      if (isGitHubError(error, 410)) throw new UserError(`${github.name}: ${error.message}`);
      if (isGitHubError(error, 403)) missing.push(permission);
      else if (!isGitHubError(error, 404, 422)) throw error;
    });
  }
  if (missing.length > 0)
    throw new UserError(`The token lacks these permissions on ${github.name}: ${missing.join(", ")}.`);
}
