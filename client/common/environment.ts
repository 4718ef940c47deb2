/** Variables that would point git at another repository than the one it runs in. */
const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
// Anything shorter is no token, and would match ordinary values.
const SHORTEST_SECRET = 8;

const secrets = new Set<string>();

/** Keeps a token out of every child's environment, under whatever name it was exported. */
export function withhold(token: string | null | undefined): void {
  if (token && token.length >= SHORTEST_SECRET) secrets.add(token);
}

/** This process's environment with nothing of the board in it: no `MUSTER_` variable, and no copy of a token. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const entries = Object.entries(process.env);
  for (const [name, value] of entries) if (/^MUSTER_.*TOKEN/.test(name)) withhold(value);
  const isPrivate = (name: string, value = ""): boolean =>
    name.startsWith("MUSTER_") || GIT_LOCATION.test(name) || [...secrets].some((secret) => value.includes(secret));
  return Object.fromEntries(entries.filter(([name, value]) => !isPrivate(name, value)));
}

/** Text with every known token blanked out, for output that goes on the board. */
export function redact(text: string): string {
  return [...secrets].reduce((rest, secret) => rest.replaceAll(secret, "[token]"), text);
}
