import { createLogUpdate } from "log-update";
import { footer, type Line, render } from "./print.ts";

const REDRAW_MS = 500;

/** Keeps lines up to date at the foot of a terminal, below whatever is printed. Returns the function that ends it. */
export function showLive(lines: () => Line[]): () => void {
  const update = createLogUpdate(process.stdout, { showCursor: true });
  footer.clear = update.clear;
  const timer = setInterval(
    () =>
      update(
        lines()
          .map((line) => render(line, process.stdout))
          .join("\n"),
      ),
    REDRAW_MS,
  );
  return () => {
    clearInterval(timer);
    footer.clear = undefined;
    update.clear();
  };
}
