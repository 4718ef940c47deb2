// A glob is matched by carrying the set of places in the path that its start can reach, as the bits of one number.
// Each of its characters is visited once and nothing is tried twice, so no glob or path can make a match slow.

type Places = bigint;

const POSIX_CLASSES: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  xdigit: "A-Fa-f0-9",
};

const TOKEN = /\\.|\*+|\[[!^]?\]?(?:\[:[a-z]+:\]|[^[\]/])*\]|\{[^{}]\.\.[^{}]\}|./gsu;

/** Splits a glob, and escapes each brace and comma that is not part of a choice such as `{a,b}`. */
function tokensOf(glob: string): string[] {
  const found = glob.match(TOKEN) ?? [];
  const tokens = found.map((token) => (["{", ",", "}"].includes(token) ? `\\${token}` : token));
  const open: number[][] = [];
  for (const [index, token] of found.entries()) {
    if (token === "{") open.push([index]);
    else if (token === ",") open.at(-1)?.push(index);
    else if (token === "}") {
      const marks = open.pop() ?? [];
      if (marks.length > 1) for (const mark of [...marks, index]) tokens[mark] = found[mark] as string;
    }
  }
  return tokens;
}

/** The test for one character of a class such as `[!a-c]`, or of a range such as `{1..3}`. */
function memberOf(token: string): (char: string) => boolean {
  const inner = token.slice(1, -1);
  const listed = token.startsWith("{") ? inner.replace("..", "-") : inner;
  const negated = token.startsWith("[") && /^[!^]/.test(listed);
  const members = listed.slice(Number(negated)).replace(/\[:([a-z]+):\]/g, (_, name: string) => {
    return Object.hasOwn(POSIX_CLASSES, name) ? (POSIX_CLASSES[name] as string) : "";
  });
  const ranges = [...members.matchAll(/\\?(.)(?:-(.))?/gsu)];
  return (char) => char !== "/" && ranges.some(([, low = "", high = low]) => char >= low && char <= high) !== negated;
}

/**
 * Returns a test of whether a glob matches this path, or a folder that holds it. It knows `*`, `**`, `?`, `[a-c]`,
 * `[!a]`, `{a,b}` and `{1..3}`, and a backslash makes the next character plain.
 */
export function globTest(path: string): (glob: string) => boolean {
  const chars = [...path, "/"];
  const placesOf = new Map<string, Places>();
  for (const [index, char] of chars.entries()) placesOf.set(char, (placesOf.get(char) ?? 0n) | (1n << BigInt(index)));
  const everywhere = (1n << BigInt(chars.length + 1)) - 1n;
  const slashes = placesOf.get("/") as Places;
  const inName = (everywhere >> 1n) ^ slashes;
  const past = (from: Places, char: string): Places => (from & (placesOf.get(char) ?? 0n)) << 1n;
  const onwards = (from: Places): Places => everywhere & -(from & -from);

  const step = (from: Places, token: string): Places => {
    if (from === 0n) return from;
    // Adding carries each place on to the end of its name.
    if (token.startsWith("*")) return from | (((from & inName) + inName) ^ inName);
    if (token === "?") return (from & inName) << 1n;
    if (token.length > 2 && /^[[{]/.test(token)) {
      const isMember = memberOf(token);
      const members = [...placesOf].reduce((all, [char, places]) => (isMember(char) ? all | places : all), 0n);
      return ((from & members) << 1n) | [...token].reduce(past, from);
    }
    return past(from, token.length > 1 ? token.replace(/^\\/, "") : token);
  };

  return (glob) => {
    const tokens = [...tokensOf(glob), "/"];
    const choices: { start: Places; ends: Places }[] = [];
    let reached = 1n;
    for (let index = 0; index < tokens.length; index += 1) {
      const [before = "/", token = "", after = ""] = [tokens[index - 1], tokens[index], tokens[index + 1]];
      const choice = choices.at(-1);
      if (token === "{") choices.push({ start: reached, ends: 0n });
      else if (choice && token === ",") {
        choice.ends |= reached;
        reached = choice.start;
      } else if (token === "}") reached |= choices.pop()?.ends ?? 0n;
      else if (token !== "**" || !["/", "{", ","].includes(before) || !["/", "}", ","].includes(after))
        reached = step(reached, token);
      else if (after !== "/") reached = onwards(reached);
      else {
        reached |= past(onwards(reached), "/");
        index += 1;
      }
    }
    return reached !== 0n;
  };
}
