import { type SQL, sql } from "drizzle-orm";
import { type Fullness, MEGABYTE } from "../../rules/storage.ts";
import { TAKES_WRITES } from "../backup/state.ts";
import { build, first, int, mapQuery, type Query, raw, select } from "../query.ts";
import { board } from "../schema/board.ts";

type Pruned = Pick<typeof board.$inferSelect, "prunedThrough" | "prunedBefore" | "prunings">;

export function prunedSoFar(): Query<Pruned> {
  const { prunedThrough, prunedBefore, prunings } = board;
  const row = first(select(build.select({ prunedThrough, prunedBefore, prunings }).from(board)));
  return mapQuery(row, (found) => found as Pruned);
}

/** Raises, updates or drops the warning. It writes a row only when a figure has changed. */
export function noteFullness({ bytes, limitBytes, warn }: Fullness, now: number): SQL {
  if (!warn) return raw("delete from storage_warning where id = 1");
  return sql`insert into storage_warning (id, since, megabytes, limitMegabytes)
    select 1, ${int(now)}, ${int(Math.round(bytes / MEGABYTE))}, ${int(Math.round(limitBytes / MEGABYTE))} where ${TAKES_WRITES}
    on conflict do update set megabytes = excluded.megabytes, limitMegabytes = excluded.limitMegabytes
      where (megabytes, limitMegabytes) != (excluded.megabytes, excluded.limitMegabytes)`;
}

/** A source of the attention list. */
export function nearlyFull(): SQL {
  return raw(`select id, null as taskId, 'The database is filling up' as title,
    'It holds ' || megabytes || ' MB, and refuses writes at ' || limitMegabytes || ' MB. Run \`muster prune --before DATE\`. '
      || 'If your plan allows more, set the secret MUSTER_STORAGE_MB.' as detail, since, null as reason from storage_warning`);
}

/** The row is larger than a page, so that a database with no page to spare refuses it. */
export const PROBE_WRITES = [
  raw("insert into storage_probe (filler) values (hex(zeroblob(32768)))"),
  raw("delete from storage_probe"),
];
