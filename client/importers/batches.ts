import { type ImportRecord, isOpen, LIMITS, type Original } from "../sdk/index.ts";
import type { Planned } from "./plan.ts";

export interface Batch {
  records: ImportRecord[];
  originals: Original[];
}

// Half of what the board takes, so that one batch never holds up its agents for long.
const BATCH_ITEMS = LIMITS.planTasks / 2;
const BATCH_BYTES = LIMITS.bodyBytes / 2;

// By code points, so that no part ends in half a character.
const PART = new RegExp(`.{1,${LIMITS.outcome / 2}}`, "gsu");

function pack(items: (ImportRecord | Original)[]): Batch[] {
  const batches: Batch[] = [];
  let room = 0;
  for (const item of items) {
    const bytes = Buffer.byteLength(JSON.stringify(item));
    const last = batches.at(-1);
    if (bytes > room || ("part" in item ? last?.originals : last?.records)?.length === BATCH_ITEMS) {
      batches.push({ records: [], originals: [] });
      room = BATCH_BYTES;
    }
    if ("part" in item) batches.at(-1)?.originals.push(item);
    else batches.at(-1)?.records.push(item);
    room -= bytes;
  }
  return batches;
}

/** Splits items so that each part fits in one request. */
export function inBatches<Item>(items: Item[]): Item[][] {
  const batches: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const bytes = Buffer.byteLength(JSON.stringify(item));
    if (bytes > room || batches.at(-1)?.length === BATCH_ITEMS) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(item);
    room -= bytes;
  }
  return batches;
}

/** Marks the parents whose open children come in a later batch: until then, a worker could take and finish them. */
function holdParents(batches: Batch[]): ImportRecord[] {
  const awaited = new Set<unknown>();
  return batches.toReversed().flatMap(({ records }) => {
    const held = records.filter(({ source, status, hold }) => status === "queued" && !hold && awaited.has(source.id));
    for (const record of held) record.hold = true;
    for (const { parent, status } of records) if (isOpen(status)) awaited.add(parent);
    return held;
  });
}

/** The requests of one import, in order. The last ones release the parents that were held. */
export function toBatches(records: Planned[], system: string): Batch[] {
  const batches = pack(
    records.flatMap(({ id, original, ...fields }) => {
      const source = { system, id };
      return [{ ...fields, source }, ...(original.match(PART) ?? []).map((text, part) => ({ source, part, text }))];
    }),
  );
  const held = holdParents(batches);
  return [...batches, ...pack(held.map(({ source, title, status }) => ({ source, title, status })))];
}
