import { safeLine } from "./safe.ts";

export interface Progress {
  show(text: string): void;
  /** Call it before printing anything else. */
  clear(): void;
}

const LOG_EVERY_MS = 2_000;

/** One line on standard error: rewritten in place on a terminal, and repeated now and then in a log. */
export function newProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  let loggedAt = Date.now();
  const clear = (): void => {
    if (stream.isTTY) stream.write("\r\u001b[K");
  };
  const show = (text: string): void => {
    if (stream.isTTY) {
      clear();
      stream.write(safeLine(text).slice(0, (stream.columns || 80) - 1));
    } else if (Date.now() - loggedAt >= LOG_EVERY_MS) {
      loggedAt = Date.now();
      stream.write(`${safeLine(text)}\n`);
    }
  };
  return { show, clear };
}
