import { git, tryGit } from "./exec.ts";

const FALLBACK_IDENTITY = {
  GIT_AUTHOR_NAME: "Muster",
  GIT_AUTHOR_EMAIL: "muster@localhost",
  GIT_COMMITTER_NAME: "Muster",
  GIT_COMMITTER_EMAIL: "muster@localhost",
};

/** What git needs in its environment to commit here: nothing, unless the user has set no name and address. */
export async function identity(dir: string): Promise<NodeJS.ProcessEnv> {
  const known = await Promise.all(["AUTHOR", "COMMITTER"].map((who) => tryGit(dir, ["var", `GIT_${who}_IDENT`])));
  return known.every(({ ok }) => ok) ? {} : FALLBACK_IDENTITY;
}

/** Makes a commit and moves no ref. */
export async function commitTree(dir: string, tree: string, parents: string[], message: string): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree];
  const input = `${message.replaceAll("\0", "").trim()}\n`;
  const own = await tryGit(dir, args, { input });
  return own.ok ? own.stdout.trim() : git(dir, args, { env: FALLBACK_IDENTITY, input });
}
