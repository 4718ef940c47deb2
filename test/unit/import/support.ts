import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { planImport } from "../../../client/importers/plan.ts";
import { parseBacklog } from "../../../client/importers/read.ts";
import { allPages } from "../../../client/sdk/pages.ts";

export const fixture = (name) => join(import.meta.dirname, "fixtures", name);
export const fixtureText = (name) => readFileSync(fixture(name), "utf8");

/** The plan for a file with this text. */
export const planOf = (content, name = "", options = {}) =>
  planImport(parseBacklog(content, name, options), options.status);

/** A beads file with one issue for each `id: fields`; `on` and `under` are its edges. */
export function beads(issues) {
  const edges = (type, ids = []) => ids.map((depends_on_id) => ({ type, depends_on_id }));
  const lines = (Array.isArray(issues) ? issues : Object.entries(issues)).map(([id, { on, under, ...fields }]) => {
    const dependencies = [...edges("blocks", on), ...edges("parent-child", under)];
    return JSON.stringify({ id, title: `Title ${id}`, status: "open", dependencies, ...fields });
  });
  return lines.join("\n");
}

/** The same as CSV, in which an id may repeat. */
export function rows(records) {
  const lines = records.map(([id, { title, status = "", on = [], under = [] }]) =>
    [id, title, status, on.join(" ; "), under.join(" ; ")].join(","),
  );
  return ["Id,Title,Status,Depends on,Parent", ...lines].join("\n");
}

/** A folder with these files, which lasts for the test. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "muster-import-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const edgesOf = ({ records }) =>
  records.map(({ id, status, parent, dependsOn }) => [id, status, parent, ...dependsOn]);
export const notesOf = ({ notes }) => notes.map(({ kind, at }) => `${kind} ${at}`);

export async function allTasks(client) {
  return (await allPages(client.listTasks)).flatMap(({ tasks }) => tasks);
}
