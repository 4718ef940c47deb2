import { existsSync, globSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { readIfPresent } from "../common/private-files.ts";
import { gitList } from "./exec.ts";

const IN_HOME = [".ssh", ".git-credentials", ".git-credential-cache", ".netrc", ".gcm", ".local/share/keyrings"];
/** A header, an address with a password or a token in it, or a helper that is written out as a script. */
const HOLDS_SECRET = /\.extraheader\n|https?:\/\/[^/\s@]+@|^credential\.(.*\.)?helper\n!.*password=/i;
/** The file of `credential.helper = store --file PATH`, the socket of `cache`, and the key of `ssh -i PATH`. */
const NAMED_FILE = /(?:^|\s)(?:--file[= ]|--socket[= ]|-i ?|-o ?IdentityFile=)(?:"([^"]+)"|'([^']+)'|(\S+))/g;
/** A key outside `~/.ssh`, or the socket of a password manager's agent. */
const IN_SSH_CONFIG = /^[ \t]*Identity(?:File|Agent)[ \t=]+(?:"([^"]+)"|(\S+))/gim;

function filesNamedIn(text: string, pattern = NAMED_FILE): string[] {
  return [...text.matchAll(pattern)].map((found) =>
    found
      .slice(1)
      .join("")
      .replace(/^(~|%d|\$HOME|\$\{HOME\})(?=\/)/, homedir()),
  );
}

/** The files, folders and sockets through which a program could push as the user. */
export async function credentialStores(root: string): Promise<string[]> {
  const { env } = process;
  const home = homedir();
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  const places = [
    ...IN_HOME.map((name) => join(home, name)),
    ...["git/credentials", "gh", "hub", "glab-cli"].map((name) => join(config, name)),
    join(env.XDG_CACHE_HOME || join(home, ".cache"), "git/credential"),
    ...["keyring", "gcr", "gnupg", "openssh_agent", "ssh-agent.socket"].map((name) => join(runtime, name)),
    ...globSync("ssh-*", { cwd: tmpdir() }).map((name) => join(tmpdir(), name)),
    ...[env.SSH_AUTH_SOCK, env.GH_CONFIG_DIR, env.VSCODE_GIT_IPC_HANDLE].flatMap((path) => path || []),
    ...filesNamedIn(env.GIT_SSH_COMMAND ?? ""),
    ...filesNamedIn(readIfPresent(join(home, ".ssh/config")) ?? "", IN_SSH_CONFIG),
  ];
  const listed = await gitList(root, ["config", "--list", "--show-origin", "-z"]);
  for (let at = 0; at < listed.length; at += 2) {
    const [origin = "", setting = ""] = listed.slice(at, at + 2);
    if (origin.startsWith("file:") && HOLDS_SECRET.test(setting)) places.push(origin.slice("file:".length));
    if (/^(credential\.(.*\.)?helper|core\.sshcommand)\n/.test(setting)) places.push(...filesNamedIn(setting));
  }
  return [...new Set(places.map((path) => resolve(root, path)))].filter(existsSync);
}
