import type { ImportStatus } from "../sdk/index.ts";
import { nameOf } from "./fields.ts";

function meanings<Meaning>(table: [Meaning, string][]): Map<string, Meaning> {
  return new Map(table.flatMap(([meaning, words]) => words.split(",").map((word) => [nameOf(word), meaning])));
}

const STATUSES = meanings<ImportStatus>([
  ["done", "done, closed, complete, completed, finished, resolved, fixed, merged, shipped, released, ✓, ✔, ✅, ☑"],
  ["done", "implemented, deployed, passed, passing, terminé, terminé(e), fait, fini, fermé, fermée, résolu, résolue"],
  [
    "done",
    "erledigt, fertig, geschlossen, abgeschlossen, gelöst, hecho, finalizada, finalizado, terminado, completado",
  ],
  ["done", "completada, cerrada, cerrado, resuelta, resuelto, concluído, concluída, feito, fechado, resolvido, fatto"],
  ["done", "completato, chiuso, risolto, gereed, klaar, voltooid, gesloten, gotowe, zrobione, zamknięte, готово"],
  ["done", "выполнено, закрыт, закрыта, сделано, 完了, 解決済み, クローズ, 完成, 已完成, 已关闭, 已解决, 완료"],
  ["cancelled", "cancelled, canceled, won't do, won't fix, not planned, rejected, declined, duplicate, abandoned"],
  ["cancelled", "dropped, obsolete, superseded, invalid, archived, archive, removed, deleted, out of scope, non-goals"],
  ["cancelled", "not doing, cannot reproduce, annulé, annulé(e), ne sera pas fait, doublon, abgebrochen, abgelehnt"],
  ["cancelled", "storniert, verworfen, wird nicht gemacht, duplikat, cancelado, cancelada, no se hará, duplicado"],
  ["cancelled", "annullato, geannuleerd, anulowane, отменено, отменен, キャンセル, 却下, 已取消, 취소"],
  ["proposed", "proposed, deferred, pinned, blocked, on hold, paused, postponed, waiting, draft, icebox, someday"],
  ["proposed", "escalated, triage, needs triage, idea, ideas, maybe, someday/maybe, later, future, wishlist, parked"],
  ["proposed", "nice to have, parking lot, skipped, bloqué, en attente, blockiert, wartend, zurückgestellt, bloqueado"],
  ["proposed", "en espera, заблокировано, 保留"],
  ["queued", "queued, open, to do, pending, new, ready, backlog, not started, planned, reopened, incomplete"],
  ["queued", "in progress, doing, started, active, hooked, review, in review, testing, verifying, remaining"],
  [
    "queued",
    "opened, not done, wip, code review, selected for development, unstarted, next, up next, next up, failing",
  ],
  ["queued", "accepted, approved, à faire, ouvert, ouverte, en cours, offen, neu, zu erledigen, aufgaben, in arbeit"],
  [
    "queued",
    "in bearbeitung, por hacer, tareas por hacer, pendiente, abierta, abierto, en curso, en progreso, a fazer",
  ],
  ["queued", "tarefas pendentes, pendente, aberto, em andamento, da fare, da completare, aperto, in corso, te doen"],
  ["queued", "nog doen, in uitvoering, do zrobienia, w toku, к выполнению, сделать, открыт, в работе, 未着手, 進行中"],
  ["queued", "オープン, 待办, 进行中, 处理中, 해야 할 일, 할 일, 진행 중"],
]);

const PRIORITIES = meanings<number>([
  [0, "critical, urgent, highest, blocker, critique, la plus haute, höchste, kritisch, crítica, más alta, 最高"],
  [1, "high, major, important, haute, élevée, hoch, alta, hoog, wysoki, высокий, 高"],
  [2, "medium, med, normal, none, no priority, moyenne, mittel, media, gemiddeld, średni, средний, 中"],
  [3, "low, minor, basse, faible, niedrig, baja, baixa, bassa, laag, niski, низкий, 低"],
  [4, "lowest, trivial, backlog, la plus basse, niedrigste, más baja, 最低"],
]);

/** A user's own status words, which come before the known ones. */
export type StatusWords = Record<string, ImportStatus>;

export function ownStatus(word: string, own: StatusWords): ImportStatus | undefined {
  return Object.entries(own).find(([other]) => nameOf(other) === nameOf(word))?.[1];
}

/** A record with no status is open. */
export function statusOf(word: string, own: StatusWords = {}): ImportStatus | undefined {
  return ownStatus(word, own) ?? (word === "" ? "queued" : STATUSES.get(nameOf(word)));
}

const PADDING =
  /\b(recently|already|previously|what(['’]s| is)|milestones?|tasks?|items?|features?|issues?|bugs?|work|cards?|stuff|things|plans?|improvements|enhancements|v?\d[\w./-]*)\b/gi;
const SINCE = /^\W*(done|completed|finished|shipped)\s+(in|on|for|this|last|since|so far|today|yesterday)\b/i;
const ASIDE = /^(.*?)\s*(?:[([]([^()[\]]*)[)\]]|\s[-–—]\s([^-–—]*)|([✅✔✓].{0,20}))\W{0,4}$/u;
// "Sold [x]", "Phase 4: DONE" and "DONE: logging". In small letters, "Orders: completed" may be a subject.
const MARKED_DONE =
  /\[[xX]\]|:\s+(DONE|COMPLETED?)\W*$|^\W*((Phase|Sprint) [\d.]+: (Done|Completed?)\W*$|(DONE|COMPLETED):)/;

/** What a heading or a board's list says of all below it: "Done", "✅ Completed tasks (2026)", "Phase 1 - done". */
export function placeStatus(place: string): ImportStatus | undefined {
  const bare = (text: string): ImportStatus | undefined => {
    const words = text.replace(PADDING, "");
    return STATUSES.get(nameOf(text)) ?? (/\p{L}/u.test(words) ? STATUSES.get(nameOf(words)) : undefined);
  };
  if (place.length > 120) return undefined;
  const [, main = "", ...aside] = ASIDE.exec(place) ?? [];
  const remark = main === "" ? "" : aside.join("");
  const parts = place.split(/\s*[/&]\s*/).map(bare);
  const shared = parts.every((status) => status !== undefined && status === parts[0]) ? parts[0] : undefined;
  return (
    bare(place) ?? shared ?? (SINCE.test(place) || MARKED_DONE.test(place) ? "done" : (bare(remark) ?? bare(main)))
  );
}

/** Whether a heading that `placeStatus` cannot read still hints that what is below it is not to be done. */
export function soundsClosed(place: string): boolean {
  return /^\W{0,4}(~~|[✅✔✓☑❌]|(done|completed|finished|shipped|implemented|not planned|won['’]t)\b)/iu.test(place);
}

// A date in a column such as Done says when, in whichever order it is written.
const YES = /^(true|yes|y|x|1|checked|100(\.0+)? ?%|ja|oui|s[ií]|sim|да|wahr|vrai|verdadero)$/i;
const DATE =
  /^(?!0000)(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|\d\d?[-/ ]\p{L}{3,}\.?[-/ ]\d\d|.{0,24}\b(19|20)\d\d\b|\d{5}(\.\d+)?$)/u;
const NO = /^(|false|no|n|0|☐|unchecked|\d\d?(\.\d+)? ?%|nein|non|não|нет|falsch|faux|falso|0000-00-00.*)$/i;

/** Reads a flag such as Done or Archived. Undefined when it says neither yes nor no. */
export function flagOf(value: string): boolean | undefined {
  if (NO.test(value)) return false;
  return YES.test(value) || DATE.test(value) || statusOf(value) === "done" ? true : undefined;
}

/** From `1`, `P1`, `1 - High` or `high`. Numbers past the board's last priority become that. */
export function priorityOf(word: string): number | undefined {
  const number = /^p?\s*(\d+)(?:[.,]0+)?(?![\d.,])/i.exec(word.normalize("NFKC"))?.[1];
  return number === undefined ? PRIORITIES.get(nameOf(word)) : Math.min(4, Number(number));
}
