// A linter or a type checker can be switched off from inside the code that it judges.
import type { Edit, Finding, Hunk } from "./findings.ts";
import type { Reach } from "./reach.ts";

/** The programs that obey each kind of comment. */
const DIRECTIVES: [programs: RegExp, comment: RegExp][] = [
  [/^(tsc|vue-tsc|tsgo|svelte-check)$/, /(\/\/|\/\*)\s*@ts-(ignore|nocheck|expect-error).*/],
  [/^(eslint|oxlint|xo|standard|next)$/, /(\/\/|\/\*)\s*(es|ox)lint-disable.*/],
  [/^biome$/, /(\/\/|\/\*)\s*biome-ignore.*/],
  [/^(mypy|pyright|ty)$/, /#\s*(type|mypy|pyright|ty):\s*ignore.*/],
  [/^(ruff|flake8|pylint)$/, /#\s*(((ruff|flake8):\s*)?noqa|pylint:\s*(disable|skip-file)).*/],
  [/^golangci-lint$/, /\/\/\s*nolint.*/],
  [/^clippy$/, /#!?\[allow\(.*/],
  [/^rubocop$/, /#\s*rubocop:(disable|todo).*/],
  [/^shellcheck$/, /#\s*shellcheck disable.*/],
];
const WHOLE_FILE = /@ts-nocheck|eslint-disable\s*\*\/|mypy:\s*ignore-errors|(ruff|flake8):\s*noqa\s*$|skip-file/;

/** New code may need an exemption. One that is put on old code, or on a whole old file, hides what the check found. */
export function findSilencing({ path, status, before, hunks }: Edit, { programs }: Reach): Finding[] {
  if (status !== "changed") return [];
  const obeyed = DIRECTIVES.filter(([names]) => [...programs].some((program) => names.test(program)));
  const silences = ({ removed, added }: Hunk, comment: RegExp): boolean => {
    const comments = (lines: string[]): string[] => lines.flatMap((line) => comment.exec(line)?.[0] ?? []);
    const code = (lines: string[]): string => lines.map((line) => line.replace(comment, "").trim()).join("");
    if (comments(added).length <= comments(removed).length) return false;
    return code(added) === code(removed) || (WHOLE_FILE.test(comments(added).join("\n")) && !WHOLE_FILE.test(before));
  };
  const found = hunks.filter((hunk) => obeyed.some(([, comment]) => silences(hunk, comment)));
  return found.length > 0 ? [{ path, what: "silences a check for code that was there", hunks: found }] : [];
}
