import { type ImportStatus, isOpen } from "../sdk/index.ts";
import type { Entry, Note } from "./backlog.ts";
import { ownStatus, placeStatus, type StatusWords, statusOf } from "./vocabulary.ts";

/** The nearest place that says anything decides. A record that says it is open under "Done" may be either. */
function byPlace({ places, status }: Entry, words: StatusWords): { status?: ImportStatus; doubt?: string } {
  for (const place of places) {
    const own = ownStatus(place, words);
    const said = own ?? placeStatus(place);
    if (said === "done" && !own && status !== "" && status !== place)
      return { doubt: `it is open, but stands under "${place}". Pass --status '${place}=done', or =queued` };
    if (said) return { status: said };
  }
  return {};
}

/** A record is queued only when all that speaks of its status was understood, and says so. */
export function boardStatus(entry: Entry, id: string, words: StatusWords, notes: Note[]): ImportStatus {
  const known =
    statusOf(entry.status, words) ?? (entry.places.includes(entry.status) ? placeStatus(entry.status) : undefined);
  if (known && !isOpen(known)) return known;
  if (entry.parked && !isOpen(entry.parked)) return entry.parked;
  const placed = byPlace(entry, words);
  if (placed.status && placed.status !== "queued") return placed.status;
  if (entry.parked === "proposed" || known === "proposed") return "proposed";
  const doubt = entry.doubt ?? placed.doubt;
  if (!known) notes.push({ kind: "unknown_status", at: id, detail: entry.status });
  if (doubt) notes.push({ kind: "doubt", at: id, detail: doubt });
  return known && !doubt ? "queued" : "proposed";
}
