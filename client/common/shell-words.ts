/** One word for a POSIX shell, whatever it holds. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function shellLine(words: string[]): string {
  return words.map(shellWord).join(" ");
}
