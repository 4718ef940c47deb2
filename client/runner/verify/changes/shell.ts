// Reads shell loosely: enough to tell which files a command runs, and which it only looks at.

export interface Invocation {
  /** The program and its arguments, without variables that are set for it or wrappers such as `env`. */
  words: string[];
  /** Its output is piped, captured or written to a file, so something else judges it. */
  captured: boolean;
}

const TOKEN =
  /#.*|\$\(|\d?>&\d|&&|\|\||\d?>>?|[;&|()`\n<{}](?<!\$\{)|(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\{[^}]*\}|\\.|\$(?!\()|[^\s;&|()`<>"'$])+/g;
const PREFIX =
  /^(\w+=.*|!|if|then|else|elif|do|while|until|time|exec|env|command|cross-env|nice|npx|bunx|xvfb-run|timeout|\d+[sm]?|-.*)$/;
const RUN_IN_ENVIRONMENT = /^((uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm) exec)$/;
const INSPECTS =
  /^(test|\[\[?|[ef]?grep|rg|cat|ls|jq|wc|head|tail|echo|printf|true|false|:|cd|exit|fi|done|sort|tr|stat)$/;

export function invocations(script: string): Invocation[] {
  const found: Invocation[] = [];
  let words: string[] = [];
  let depth = 0;
  let redirected = false;
  let target = false;
  const end = (piped: boolean): void => {
    while (words.length > 0) {
      if (RUN_IN_ENVIRONMENT.test(words.slice(0, 2).join(" "))) words.shift();
      else if (!PREFIX.test(words[0] as string)) break;
      words.shift();
    }
    if (words.length > 0) found.push({ words, captured: piped || redirected || depth > 0 });
    words = [];
    redirected = false;
  };
  for (const [token] of script.replaceAll("\\\n", " ").matchAll(TOKEN)) {
    if (token.startsWith("#") || /^\d?>&\d$/.test(token)) continue;
    if (/^\d?>>?$/.test(token)) target = true;
    else if (target) {
      redirected ||= token !== "/dev/null";
      target = false;
    } else if (/^(\$\(|&&|\|\||[;&|()`\n{}])$/.test(token)) {
      end(token === "|");
      if (token === "$(") depth += 1;
      else if (token === "`") depth = depth > 0 ? 0 : 1;
      else if (token === ")" || token === "\n") depth = 0;
    } else if (token !== "<") {
      for (const [, inner = ""] of token.matchAll(/\$\(([^)]*)\)/g))
        found.push(...invocations(inner).map((call) => ({ ...call, captured: true })));
      words.push(token.replace(/["']/g, ""));
    }
  }
  end(false);
  return found;
}

/** False for a command such as `grep -q word file`, which only looks at the work. No file can rig it. */
export function runsCode(command: string): boolean {
  return invocations(command).some(({ words: [program = ""] }) => !INSPECTS.test(program));
}

export function onlyInspects({ words: [program = ""] }: Invocation): boolean {
  return INSPECTS.test(program);
}
