/** Variables that would point git at another repository than the one it runs in. */
const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
// Anything shorter is no token, and would match ordinary values.
const SHORTEST_SECRET = 8;

/** Variables that hold a forge's token, or lead to a program that signs in. */
const PUSH_VARIABLE =
  /^((GH|GITHUB|GITLAB)_(\w+_)?(TOKEN|PAT)|SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_(ASKPASS|SSH|SSH_COMMAND)|VSCODE_GIT_\w+|ACTIONS_\w+_TOKEN)$/;
/** Git's settings in the environment are numbered, so they stay or go together. */
const GIT_SETTING = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)$/;
const SIGNS_IN = /credential\.|extraheader|sshcommand|:\/\/[^/\s]+@/i;

const secrets = new Set<string>();
let pushing = false;

/** What git needs of this process's environment to reach a remote. */
export function pushCredentials(): NodeJS.ProcessEnv {
  const entries = Object.entries(process.env);
  const settings = entries.filter(([name]) => GIT_SETTING.test(name));
  const signsIn = settings.some(([, value = ""]) => SIGNS_IN.test(value));
  return Object.fromEntries([...entries.filter(([name]) => PUSH_VARIABLE.test(name)), ...(signsIn ? settings : [])]);
}

/** Keeps `pushCredentials` out of every child's environment from now on. */
export function withholdPushCredentials(): void {
  pushing = true;
  for (const [name, value] of Object.entries(pushCredentials())) if (/(TOKEN|PAT)$/.test(name)) withhold(value);
}

/** Keeps a token out of every child's environment, under whatever name it was exported. */
export function withhold(token: string | null | undefined): void {
  if (token && token.length >= SHORTEST_SECRET) secrets.add(token);
}

/** This process's environment with nothing of the board in it: no `MUSTER_` variable, and no copy of a token. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const entries = Object.entries(process.env);
  for (const [name, value] of entries) if (/^MUSTER_.*TOKEN/.test(name)) withhold(value);
  const withheld = pushing ? pushCredentials() : {};
  const isPrivate = (name: string, value = ""): boolean =>
    name in withheld ||
    name.startsWith("MUSTER_") ||
    GIT_LOCATION.test(name) ||
    [...secrets].some((secret) => value.includes(secret));
  return Object.fromEntries(entries.filter(([name, value]) => !isPrivate(name, value)));
}

/** Text with every known token blanked out, for output that goes on the board. */
export function redact(text: string): string {
  return [...secrets].reduce((rest, secret) => rest.replaceAll(secret, "[token]"), text);
}
