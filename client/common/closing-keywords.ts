const CLOSING =
  /\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+))((?:[\w.-]+\/[\w.-]+)?#\d+|GH-\d+|https?:\/\/\S+?\/(?:issues|pull)\/\d+)/gi;

/** "Fixes #9" in a commit or a pull request closes that issue on merge, which is not for an agent to decide. */
export function withoutClosingKeywords(text: string): string {
  return text.replace(CLOSING, "$1($2)");
}
