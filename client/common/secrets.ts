import { redact } from "./environment.ts";

export type Blank = (text: string) => string;

const BLANK = "[secret]";
const SECRET_NAME =
  /key|token|secret|passw|passphrase|credential|cookie|session|private|signature|(^|[^a-z])(auth|pass|pwd|pat|dsn|salt)($|[^a-z])|authoriz|webhook/i;
/** These name where a secret is, count a model's tokens, or describe the desktop. */
const HARMLESS_NAME = /^PWD$|_(FILE|PATH|DIR|HOME|SOCK|TOKENS)$|^(XDG|DBUS|DESKTOP|GDM|GIT_CONFIG_KEY)/;
// Shorter values would match ordinary words.
const SHORTEST = 6;
const SHORTEST_LINE = 8;
const SHORTEST_UNNAMED = 16;

/** Tokens that say what they are, whoever holds them. No pattern spans a line, so a diff keeps its line numbers. */
const TOKEN = new RegExp(
  [
    /mst_[0-9a-f]{64}/,
    /(?:sk|rk)[-_](?:ant|proj|live|test|or)[-_][\w-]{16,}/,
    /sk-[A-Za-z0-9]{32,}/,
    /(?:gh[pousr]|npm|hf|whsec)_[A-Za-z0-9+/=]{30,}|github_pat_\w{30,}/,
    /(?:glpat|xox[abeprs]|pypi)-[\w-]{20,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /AIza[\w-]{35}/,
    /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/,
  ]
    .map(({ source }) => `\\b${source}`)
    .join("|"),
  "g",
);
const BEARER = /\b(Bearer +)(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20,}=*/g;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)([^\s/@${}]{3,200})(?=@)/g;
const KEY_BOUNDARY = /(-----(?:BEGIN|END) [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)/;
/** It leaves a plus at the start, which in a diff marks the line. */
const KEY_BODY = /[A-Za-z0-9/][A-Za-z0-9+/]{39,}={0,2}/g;
/** A marker in source code begins no key, and must not blank all that follows it. */
const LONGEST_KEY = 8_000;
const SETTING = /^(?:export\s+)?["']?([^\s=:"']+)["']?\s*[=:]\s*(?:"(.*)"|'(.*)'|(\S+))/;

function linesOf(text: string): string[] {
  return text.split(/[\r\n]+/).map((line) => line.trim());
}

function valuesOf(name: string, value: string): string[] {
  const passwords = [...value.matchAll(URL_PASSWORD)].map((match) => match[2] as string);
  const secret = SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
  return [...passwords, ...(secret ? linesOf(value) : [])].filter(({ length }) => length >= SHORTEST);
}

/** Each line as it stands, and each value that a program could print without its name. */
function contentsOf(file: string): string[] {
  return linesOf(file).flatMap((line) => {
    const [, name = "", ...forms] = SETTING.exec(line) ?? [];
    const value = forms.find(Boolean) ?? "";
    const long = value.length >= SHORTEST_UNNAMED ? [value] : [];
    const whole = line.length >= SHORTEST_LINE || name !== "" ? [line] : [];
    return [...whole, ...long, ...valuesOf(name, value)];
  });
}

/** The environment's secret-looking values and the contents of `files`, as they may be printed, the longest first. */
export function secretsIn(environment: NodeJS.ProcessEnv, files: string[]): string[] {
  const values = Object.entries(environment).flatMap(([name, value = ""]) => valuesOf(name, value));
  // A tool's input is shown as JSON, and a password in an address is percent-encoded.
  const spellings = [...values, ...files.flatMap(contentsOf)].flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
  ]);
  return [...new Set(spellings)].sort((one, other) => other.length - one.length);
}

const secretFiles = new Set<string>();
let known: string[] | undefined;

/** From now on, this process blanks the contents of these files too. */
export function noteSecretFiles(texts: string[]): void {
  for (const text of texts) secretFiles.add(text);
  known = undefined;
}

function knownSecrets(): string[] {
  known ??= secretsIn(process.env, [...secretFiles]);
  return known;
}

/** Returns a function that blanks tokens and secrets. Give it one text's pieces in order, since a private key spans lines. */
export function blanker(secrets = knownSecrets()): Blank {
  let keyCharsLeft = 0;
  const blankKeys = (piece: string, index: number): string => {
    if (index % 2 === 1) keyCharsLeft = piece.includes("BEGIN") ? LONGEST_KEY : 0;
    const within = keyCharsLeft;
    keyCharsLeft = Math.max(0, within - piece.length);
    return piece.slice(0, within).replace(KEY_BODY, BLANK) + piece.slice(within);
  };
  return (text) =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, BLANK), redact(text))
      .replace(TOKEN, BLANK)
      .replace(BEARER, `$1${BLANK}`)
      .replace(URL_PASSWORD, `$1${BLANK}`)
      .split(KEY_BOUNDARY)
      .map(blankKeys)
      .join("");
}
