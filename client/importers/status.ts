import { type ImportStatus, isOpen } from "../sdk/index.ts";
import type { Entry, Note } from "./backlog.ts";
import { ownStatus, placeStatus, type StatusWords, soundsClosed, statusOf } from "./vocabulary.ts";

const STILL_OPEN = /to.?do|remaining|open|pending|next|progress|doing|backlog/i;

/** The nearest place that says anything decides. A record that says it is open under "Done" may be either. */
function byPlace(
  { places, status }: Entry,
  words: StatusWords,
): { status?: ImportStatus; place?: string; doubt?: string } {
  for (const place of places) {
    const own = ownStatus(place, words);
    const said = own ?? placeStatus(place);
    if (said === "done" && !own && status !== "" && status !== place)
      return { doubt: `it is open, but stands under "${place}". Pass --status '${place}=done', or =queued` };
    if (!said && status === "" && soundsClosed(place))
      return { doubt: `it stands under "${place}". Pass --status '${place}=done', or =queued` };
    // "Testing" or "Review" under "Done" is a subject, where "To do" is a status.
    if (said && (own || said !== "queued" || STILL_OPEN.test(place))) return { status: said, place };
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
  if (placed.status && placed.status !== "queued") {
    const surprising = placed.status !== "done" && known === "queued" && !ownStatus(placed.place ?? "", words);
    if (surprising) notes.push({ kind: "placed", at: id, detail: `${placed.status}, under "${placed.place}"` });
    return placed.status;
  }
  if (entry.parked === "proposed" || known === "proposed") return "proposed";
  const doubt = entry.doubt ?? placed.doubt;
  if (!known) notes.push({ kind: "unknown_status", at: id, detail: entry.status });
  if (doubt) notes.push({ kind: "doubt", at: id, detail: doubt });
  return known && !doubt ? "queued" : "proposed";
}
