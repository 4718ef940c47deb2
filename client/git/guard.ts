// An agent can write all of its checkout, `.git` included, and git runs programs that a repository's config names.
// So every git command of this process in such a checkout is pointed at a git folder that the agent cannot write.
import { sep } from "node:path";

export interface Guard {
  /** Names the git folder and the working tree. */
  env: NodeJS.ProcessEnv;
  /** `-c` arguments. */
  config: string[];
  index: string;
  /** Takes the place of `git add --all`, which would run git inside nested repositories. */
  stage: (index: string) => Promise<void>;
}

export const guards = new Map<string, Guard>();

/** The top of the runner's checkout that holds `path`, if one does. A sandbox must allow writes to all of it. */
export function checkoutAround(path: string): string | undefined {
  return [...guards.keys()].find((dir) => path === dir || path.startsWith(dir + sep));
}
