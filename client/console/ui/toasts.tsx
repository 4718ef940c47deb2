import { X } from "lucide-react";
import type { ReactNode } from "react";
import { noticeSignOut, refresh } from "../board/cache.ts";
import { errorText } from "./format.ts";
import { createStore } from "./store.ts";

interface Toast {
  id: number;
  text: string;
  tone: "good" | "bad";
}

const SHOWN = 3;
const GOOD_NEWS_MS = 4_000;

const toasts = createStore<Toast[]>([]);
let lastId = 0;

function dismiss(id: number): void {
  toasts.set(toasts.get().filter((each) => each.id !== id));
}

/** Good news leaves by itself. Bad news stays until it is dismissed. */
export function toast(text: string, tone: Toast["tone"] = "good"): void {
  const id = ++lastId;
  toasts.set([...toasts.get().filter((each) => each.text !== text), { id, text, tone }].slice(-SHOWN));
  if (tone === "good") setTimeout(() => dismiss(id), GOOD_NEWS_MS);
}

/** Makes a change, refreshes the screen, and says how it went. `change` may return what to say. */
export async function perform(change: () => Promise<unknown>, success?: string): Promise<void> {
  try {
    const outcome = await change();
    await refresh();
    const said = success ?? outcome;
    if (typeof said === "string") toast(said);
  } catch (error) {
    noticeSignOut(error);
    toast(errorText(error), "bad");
    await refresh();
  }
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="status">
      {toasts.use().map(({ id, text, tone }) => (
        <div key={id} className={`toast ${tone}`}>
          <span className="prose">{text}</span>
          <button type="button" className="icon" aria-label="Dismiss" onClick={() => dismiss(id)}>
            <X />
          </button>
        </div>
      ))}
    </div>
  );
}
