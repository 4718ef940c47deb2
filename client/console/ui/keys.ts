import { useEffect, useEffectEvent } from "react";
import { tinykeys } from "tinykeys";
import { isDialogOpen } from "./dialog.tsx";

/** Only these repeat while held down. A decision never does. */
const REPEATING = ["j", "k"];

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

/** A pause this long ends a stretch of typing. */
const PAUSE_MS = 1_500;

let typing: { box: Element; at: number } | undefined;
addEventListener("input", ({ target, timeStamp }) => {
  typing = { box: target as Element, at: timeStamp };
});
for (const type of ["submit", "pointerdown", "keydown", "focusin"])
  addEventListener(
    type,
    (event) => {
      if (!(event instanceof KeyboardEvent) || event.key === "Escape" || !isTypingOn(event)) typing = undefined;
      else if (typing) typing.at = event.timeStamp;
    },
    { capture: true },
  );

function isTypingOn({ timeStamp }: Event): boolean {
  return typing !== undefined && timeStamp - typing.at < PAUSE_MS;
}

/** A live update can take a box away in mid-sentence. The rest of that sentence must not decide anything. */
function lostItsBox(event: KeyboardEvent): boolean {
  return isTypingOn(event) && !typing?.box.isConnected;
}

/** Binds keys while the component is shown. A dialog silences the keys of the page behind it. */
export function useKeys(bindings: Record<string, () => void>, where: "page" | "dialog" = "page"): void {
  const press = useEffectEvent((key: string) => bindings[key]?.());
  const keys = Object.keys(bindings).join(" ");
  useEffect(() => {
    const handlers = keys
      .split(" ")
      .filter(Boolean)
      .map((key) => [
        key,
        (event: KeyboardEvent) => {
          event.preventDefault();
          press(key);
        },
      ]);
    const ignore = (event: KeyboardEvent): boolean =>
      event.defaultPrevented ||
      isTyping(event) ||
      lostItsBox(event) ||
      isDialogOpen() !== (where === "dialog") ||
      (event.repeat && !REPEATING.includes(event.key));
    return tinykeys(window, Object.fromEntries(handlers), { ignore });
  }, [keys, where]);
}
