// Work that would do harm once the user merges it, whatever its checks say.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { settings } from "../../git/borrower.ts";
import { tryGit } from "../../git/exec.ts";
import { asText, BYTES, treeChanges } from "../../git/objects.ts";
import type { Finding } from "./changes/findings.ts";

function exists(path: string): boolean {
  try {
    return !!lstatSync(path);
  } catch {
    return false;
  }
}

async function ask(root: string, args: string[], paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = paths.map((path) => `./${path}\0`).join("");
  const options = { ...BYTES, input, env: { GIT_LITERAL_PATHSPECS: "0" } };
  return (await tryGit(root, args, options)).stdout.split("\0").map((field) => field.replace(/^\.\//, ""));
}

export async function findHazards(root: string, base: string, work: string): Promise<Finding[]> {
  const written = (await treeChanges(root, base, work)).filter(({ after }) => after);
  // A merge replaces an ignored file or folder with no warning.
  const present = written.filter(({ path, before }) => !before && exists(join(root, asText(path))));
  const ignored = await ask(
    root,
    ["check-ignore", "-z", "--stdin"],
    present.map(({ path }) => path),
  );
  const findings = ignored
    .filter(Boolean)
    .map((path) => ({ path, what: "would replace one that git ignores in your checkout", hunks: [] }));

  // Filters do not run in a runner's checkout, and a required one may be what encrypts the file.
  const required = (await settings(root, "^filter\\..*\\.required$")).filter(([, value]) => value !== "false");
  const filters = required
    .map(([name]) => name.slice("filter.".length, -".required".length))
    .filter((name) => name !== "lfs");
  const paths = filters.length > 0 ? written.map(({ path }) => path) : [];
  const fields = await ask(root, ["check-attr", "-z", "--stdin", "filter"], paths);
  for (let at = 0; at + 2 < fields.length; at += 3) {
    const [path = "", , filter = ""] = fields.slice(at, at + 3);
    if (filters.includes(filter))
      findings.push({ path, what: `has not been through its filter, ${filter}`, hunks: [] });
  }
  return findings;
}
