import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import writeAtomically from "write-file-atomic";
import { readIfPresent } from "../../common/private-files.ts";
import { UserError } from "../../common/user-error.ts";
import { realPath } from "../workspace.ts";
import { addToJson, type JsonAddition, removeFromJson } from "./json-edits.ts";

/** What setup adds to one file: JSON values, lines at the end, or the whole file unless the user has one. */
export type Edit = { path: string } & (
  | { kind: "json"; additions: JsonAddition[] }
  | { kind: "lines"; text: string; clashes?: RegExp }
  | { kind: "file"; text: string }
);

/** An edit as it was made, with all that is needed to take it back. */
export type Applied = Edit & { original?: string; newFolders: string[] };

function missingFolders(path: string): string[] {
  const folder = dirname(path);
  return existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}

function separator(original = ""): string {
  return original === "" ? "" : original.endsWith("\n") ? "\n" : "\n\n";
}

function withoutEdit(text: string, edit: Applied): string | undefined {
  const { path, original } = edit;
  if (edit.kind === "json") return removeFromJson(path, text, edit.additions, original);
  if (edit.kind === "file") return text === edit.text ? original : text;
  if (text === (original ?? "") + separator(original) + edit.text) return original;
  const firstLine = edit.text.slice(0, edit.text.indexOf("\n"));
  if (text.includes(edit.text) || !text.includes(firstLine)) return text.replace(edit.text, "");
  throw new UserError(`The lines under "${firstLine}" in ${path} were changed. Delete them, and try again.`);
}

/** Changes to files, held in memory until all of them are known to be possible. */
export class Changes {
  readonly #texts = new Map<string, string | undefined>();
  readonly #vacated = new Set<string>();

  #read(path: string): string | undefined {
    return this.#texts.has(path) ? this.#texts.get(path) : readIfPresent(path);
  }

  apply(edit: Edit): Applied {
    const { path } = edit;
    const original = this.#read(path);
    const inherited = [...this.#vacated].filter((folder) => path.startsWith(folder));
    const undo = { original, newFolders: [...missingFolders(path), ...inherited] };
    if (edit.kind === "json") {
      const { text, added } = addToJson(path, original, edit.additions);
      this.#texts.set(path, text);
      return { ...edit, additions: added, ...undo };
    }
    if (edit.kind === "file") {
      this.#texts.set(path, original ?? edit.text);
      return { ...edit, ...undo };
    }
    const clash = edit.clashes?.exec(original ?? "")?.[0].trim();
    if (clash) throw new UserError(`${path} already has ${clash}. Move it and try again: nothing was changed.`);
    this.#texts.set(path, (original ?? "") + separator(original) + edit.text);
    return { ...edit, clashes: undefined, ...undo };
  }

  revert(edit: Applied): void {
    const text = this.#read(edit.path);
    if (text !== undefined) this.#texts.set(edit.path, withoutEdit(text, edit));
    for (const folder of edit.newFolders) this.#vacated.add(folder);
  }

  /** Writes each file whole, through any link and with its mode. */
  write(): void {
    for (const [path, text] of this.#texts) {
      if (text === undefined) rmSync(path, { force: true });
      else if (text !== readIfPresent(path)) replaceFile(realPath(path), text);
    }
    for (const folder of [...this.#vacated].sort().reverse()) removeIfEmpty(folder);
  }
}

function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically.sync(path, text);
}

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
