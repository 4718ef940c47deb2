import { canonical } from "../../worker/protocol/canonical.ts";
import { eachPage, type ReadPage } from "../sdk/pages.ts";
import type { Finding } from "./findings.ts";

type Key = string | number;

/** Reads the log up to its present head, calling back after each event. */
export type Follow = (afterEach?: () => void) => Promise<void>;

/** One kind of record, as the board serves it and as the log rebuilds it. */
export interface Records {
  noun: string;
  rebuilt: () => ReadonlyMap<Key, object>;
  page: ReadPage<{ rows: [Key, object][]; nextPage: string | null }>;
  /** Whether a record can rightly leave the board. */
  mayVanish?: boolean;
}

const SHOWN_CHARS = 120;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS)}…` : text;
}

/** How the served record differs in the fields that the log knows. */
function difference(served: object, rebuilt: object | undefined): string | undefined {
  if (!rebuilt) return "is on the board, but not in the log";
  const fields = Object.entries(rebuilt).flatMap(([field, logged]) => {
    const stored = (served as Record<string, unknown>)[field];
    return canonical(stored) === canonical(logged)
      ? []
      : `${field} ${shown(stored)} where the log has ${shown(logged)}`;
  });
  return fields.length > 0 ? `has ${fields.join(", and ")}` : undefined;
}

/**
 * A page is read at an unknown moment between two reads of the log. So a record is right if it equals the
 * rebuilt one before the first event between them, or after any.
 */
export async function* compare(records: Records, follow: Follow): AsyncGenerator<Finding> {
  const finding = (key: Key, fault: string): Finding => ({
    promise: "rebuild",
    detail: `${records.noun} ${key} ${fault}.`,
    taskId: records.noun === "Task" ? Number(key) : undefined,
  });
  const unseen = new Map(records.rebuilt());
  for await (const { rows } of eachPage(records.page)) {
    for (const [key] of rows) unseen.delete(key);
    let suspects = rows;
    const acquit = (): void => {
      suspects = suspects.filter(([key, served]) => difference(served, records.rebuilt().get(key)));
    };
    acquit();
    await follow(acquit);
    for (const [key, served] of suspects) yield finding(key, difference(served, records.rebuilt().get(key)) as string);
  }

  for (const [key, was] of unseen) {
    if (!records.mayVanish || records.rebuilt().get(key) === was)
      yield finding(key, "is in the log, but not on the board");
  }
}
