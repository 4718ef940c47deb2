import { existsSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { git, tryGit } from "./exec.ts";
import { BYTES } from "./objects.ts";

/** Git LFS may be set up for the one repository, and without it every large file would look changed. */
const SHARED_SETTINGS = "^(filter\\.lfs\\.(clean|smudge|process|required)|core\\.(autocrlf|eol))$";

export async function gitPath(dir: string, name: string): Promise<string> {
  return resolve(dir, await git(dir, ["rev-parse", "--git-path", name]));
}

/** The names and values of the settings that match. */
export async function settings(dir: string, pattern: string): Promise<[name: string, value: string][]> {
  const { stdout } = await tryGit(dir, ["config", "-z", "--get-regexp", pattern]);
  return stdout.split("\0").flatMap((item): [string, string][] => {
    const [name, ...value] = item.split("\n");
    return name ? [[name, value.join("\n")]] : [];
  });
}

/**
 * Makes `dir/.git` a repository that reads the objects of `lender` and shares nothing else with it. Its branches and
 * tags are copies, for commands such as `git describe`. Nothing may have run in `dir` yet.
 */
export async function makeBorrower(
  lender: string,
  dir: string,
  head: { commit: string; branch?: string },
): Promise<void> {
  const gitDir = join(dir, ".git");
  const format = "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname)%(end)";
  const [objects, listed, shared] = await Promise.all([
    gitPath(lender, "objects"),
    git(lender, ["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"], BYTES),
    settings(lender, SHARED_SETTINGS),
  ]);
  const refs = listed.split("\n").filter((line) => line && !line.includes(" refs/heads/muster/"));
  if (head.branch) refs.push(`${head.commit} refs/heads/${head.branch}`);
  const sha256 = head.commit.length === 64;
  const config = [
    ["core.repositoryformatversion", sha256 ? "1" : "0"],
    ...(sha256 ? [["extensions.objectformat", "sha256"]] : []),
    ...[
      ["user.name", "Muster"],
      ["user.email", "muster@localhost"],
      ["commit.gpgsign", "false"],
      ["gc.auto", "0"],
    ],
    ...shared,
  ].map(([name = "", value]) => {
    const [section, ...rest] = name.split(".");
    const key = rest.pop();
    return `[${section}${rest.length > 0 ? ` "${rest.join(".")}"` : ""}]\n\t${key} = ${JSON.stringify(value)}\n`;
  });

  for (const folder of ["objects/info", "refs/heads", "info", "hooks"])
    await mkdir(join(gitDir, folder), { recursive: true });
  await writeFile(join(gitDir, "HEAD"), head.branch ? `ref: refs/heads/${head.branch}\n` : `${head.commit}\n`);
  await writeFile(join(gitDir, "config"), config.join(""));
  await writeFile(join(gitDir, "packed-refs"), refs.map((line) => `${line}\n`).join(""), "latin1");
  await writeFile(join(gitDir, "objects/info/alternates"), `${objects}\n`);
  for (const name of ["shallow", "info/exclude"]) {
    const from = join(objects, "..", name);
    if (existsSync(from)) await copyFile(from, join(gitDir, name));
  }
}
