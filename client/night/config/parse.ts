import { closest } from "fastest-levenshtein";
import { type Document, isCollection, isMap, isScalar, LineCounter, type Node, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { UserError } from "../../common/user-error.ts";
import { configSchema, type Settings } from "./schema.ts";

type Issue = z.core.$ZodIssue;

const NEEDS_QUOTES = ["BLOCK_AS_IMPLICIT_KEY", "BAD_SCALAR_START", "UNEXPECTED_TOKEN"];

/** Of a union's complaints, one from the option that the value has the shape of. */
function narrow(issue: Issue): Issue {
  if (issue.code !== "invalid_union") return issue;
  const fitting = issue.errors.filter((found) =>
    found.every(({ code, path }) => path.length > 0 || !/^invalid_(type|value|union)$/.test(code)),
  );
  const inner = fitting.length === 1 ? fitting[0]?.[0] : undefined;
  return inner ? narrow({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

/** Where the deepest part of a path that the file has begins. */
function offsetOf(document: Document, path: PropertyKey[]): number | undefined {
  let offset: number | undefined;
  let node: unknown = document.contents;
  for (const part of path) {
    if (!isCollection(node)) break;
    const key = isMap(node) ? node.items.find((pair) => isScalar(pair.key) && pair.key.value === part)?.key : undefined;
    node = node.get(part, true);
    offset = ((key ?? node) as Node | undefined)?.range?.[0] ?? offset;
  }
  return offset;
}

function explain(issue: Issue): { path: PropertyKey[]; advice: string } {
  if (issue.code !== "unrecognized_keys") return { path: issue.path, advice: issue.message };
  const key = issue.keys[0] as string;
  const nearest =
    issue.path.length === 0
      ? `. Did you mean ${closest(key.toLowerCase().slice(0, 100), Object.keys(configSchema.shape))}?`
      : "";
  return { path: [...issue.path, key], advice: `there is no such setting${nearest}` };
}

/** Reads the text of a muster.yaml. A mistake is named with its line. */
export function parseConfig(text: string, file = "muster.yaml"): Settings {
  const lineCounter = new LineCounter();
  const fail = (offset: number | undefined, message: string): never => {
    const line = offset === undefined ? "" : `, line ${lineCounter.linePos(offset).line}`;
    throw new UserError(`${file}${line}: ${message}${message.endsWith("?") ? "" : "."}`);
  };
  // Text that was copied from a page brings no-break spaces, which neither YAML nor a shell takes for spaces.
  const plain = text.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const document = parseDocument(plain, { schema: "failsafe", lineCounter, prettyErrors: false });
  const [error] = document.errors;
  if (plain.startsWith("```")) fail(0, "remove the lines of backticks, which belong to the page that this came from");
  if (error)
    fail(
      error.pos[0],
      error.message +
        (NEEDS_QUOTES.includes(error.code) ? ". Put a value in quotes if it holds a colon or starts with a sign" : ""),
    );
  // A tag would swallow the first word of `check: ! grep -r TODO src`.
  visit(document, {
    Scalar(_, { tag, range }) {
      if (tag) fail(range?.[0], "put a value that starts with ! in quotes");
    },
    Alias(_, alias) {
      if (!alias.resolve(document)) fail(alias.range?.[0], "put a value that starts with * in quotes");
    },
    // A setting with no value is left out.
    Pair: (_, { value }) =>
      value === null || (isScalar(value) && value.type === "PLAIN" && /^(|~|null)$/.test(String(value.value ?? "")))
        ? visit.REMOVE
        : undefined,
  });
  const parsed = configSchema.safeParse(document.toJS() ?? {});
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(narrow);
  // A mistyped name explains the missing setting that it causes.
  const { path, advice } = explain(issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue));
  const setting = path.filter((part) => typeof part === "string").join(".");
  return fail(offsetOf(document, path), setting ? `${setting}: ${advice}` : advice);
}
