import { globTest } from "./glob.ts";

const WILDCARD = /[*?[{]/;

function isResource(entry: string): boolean {
  return /^[^/]*:/.test(entry);
}

/** One spelling for a path, glob or resource name: `./src\a/` becomes `src/a`, and the root `.`. */
export function normalizeTarget(entry: string): string {
  const segments: string[] = [];
  const slashed = entry.trim().normalize("NFC").replaceAll("\\", "/");
  for (const segment of slashed.split("/")) {
    const last = segments.at(-1);
    if (segment === ".." && last !== undefined && last !== ".." && !/[*:]/.test(last)) segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return (slashed.startsWith("/") ? "/" : "") + segments.join("/") || ".";
}

function escapes(normalized: string): boolean {
  return /^(\/|[A-Za-z]:\/)/.test(normalized) || normalized.split("/").includes("..");
}

/** Why a normalized entry cannot be part of a scope, if it cannot. */
export function scopeFault(entry: string): string | undefined {
  if (escapes(entry)) return "must be relative, and stay inside the repository";
  if (entry.startsWith("!")) return "cannot be negated";
  return undefined;
}

function segmentsOf(entry: string): string[] {
  return entry === "." ? [] : entry.split(isResource(entry) ? /[:/]/ : "/").filter(Boolean);
}

/** The entry's literal whole segments. Two entries overlap when one prefix starts with the other. */
export function scopePrefix(entry: string): string {
  const segments = segmentsOf(entry);
  const wild = segments.findIndex((segment) => WILDCARD.test(segment));
  return [isResource(entry) ? "resource" : "path", ...(wild < 0 ? segments : segments.slice(0, wild)), ""].join("/");
}

/** Real folders are called `[...slug]`, so a segment that the path has word for word is no pattern. */
function globFor(pattern: string[], names: ReadonlySet<string>): string {
  return pattern.map((segment) => (names.has(segment) ? segment.replace(/[[\]{}]/g, "\\$&") : segment)).join("/");
}

/** Returns a test of whether an entry holds this target. */
function holdsTarget(target: string): (entry: string) => boolean {
  const path = segmentsOf(target);
  const names = new Set(path);
  const resource = isResource(target);
  let matches: ((glob: string) => boolean) | undefined;
  return (entry) => {
    if (isResource(entry) !== resource) return false;
    const pattern = segmentsOf(entry);
    const folder = pattern.at(-1) === "**" ? pattern.slice(0, -1) : pattern;
    if (folder.every((segment, index) => segment === path[index])) return true;
    if (!WILDCARD.test(entry) || path.length === 0) return false;
    matches ??= globTest(path.join("/"));
    return matches(globFor(pattern, names));
  };
}

/** Whether a target lies in every one of these scopes. An empty scope allows anything. */
export function withinScopes(scopes: readonly (readonly string[])[], target: string): boolean {
  const normalized = normalizeTarget(target);
  const holds = holdsTarget(normalized);
  return scopes.every((scope) => scope.length === 0 || (!escapes(normalized) && scope.some(holds)));
}

/** Whether `next` allows nothing that `previous` did not. In doubt, it says no. */
export function narrowsScope(previous: readonly string[], next: readonly string[]): boolean {
  const covers = (old: string, entry: string): boolean => {
    if (old === entry) return true;
    if (!WILDCARD.test(entry)) return holdsTarget(entry)(old);
    return !WILDCARD.test(old.replace(/(^|\/)\*\*$/, "")) && scopePrefix(entry).startsWith(scopePrefix(old));
  };
  return (
    previous.length === 0 || (next.length > 0 && next.every((entry) => previous.some((old) => covers(old, entry))))
  );
}
