import * as z from "zod";
import { seq, time } from "../common.ts";
import { OPERATORS, type Operation } from "../operation.ts";

/** The version of the export file. Every later release must restore it. */
export const EXPORT_FORMAT = 1;

const count = z.int().nonnegative();
const identifier = z.string().max(200);
const exportId = identifier.describe("Export id.");
const checksum = z
  .string()
  .regex(/^[0-9a-f]{64}$/, "use a SHA-256 in hex")
  .describe("The file's checksum, which names the restore.");
const rows = z.array(z.string()).describe("Each is the text of a JSON object, keyed by column.");
const layout = { name: identifier, columns: z.array(identifier).max(100) };
const bulk = { method: "POST", roles: OPERATORS, mcp: false } as const;

/** What an export file says of itself. */
export const manifest = z.strictObject({
  format: z.int().positive(),
  schema: identifier.describe("The last migration of the board that wrote it."),
  tables: z.array(z.strictObject(layout)).max(1_000),
});
export type Manifest = z.infer<typeof manifest>;

/** The steps of `muster export` and `muster restore`. */
export const transferOperations = {
  startExport: {
    ...bulk,
    path: "/v1/exports",
    summary: "Freeze writes and start an export. The freeze expires unless rows keep being read.",
    input: z.strictObject({}),
    output: manifest.extend({
      id: exportId,
      exportedAt: time,
      tables: z.array(
        z.object({
          ...layout,
          last: count.describe("The position of its last row."),
          appendOnly: z.boolean().describe("Its rows never change, so they can be read after the thaw."),
        }),
      ),
    }),
  },
  readExport: {
    ...bulk,
    path: "/v1/exports/{id}/rows",
    summary: "Read the next rows of a table, and renew the freeze.",
    input: z.strictObject({ id: exportId, table: identifier, after: count, last: count }),
    output: z.object({ rows, next: count.describe("Pass it as `after`, until it is `last`.") }),
  },
  thawExport: {
    ...bulk,
    path: "/v1/exports/{id}/thaw",
    summary: "End an export's freeze, and give leases back the time that it took.",
    input: z.strictObject({ id: exportId }),
    output: z.object({}),
  },
  startRestore: {
    ...bulk,
    path: "/v1/restores",
    summary: "Start loading an export into an empty board, or take up an interrupted restore.",
    input: manifest.extend({ checksum }),
    output: z.object({ loaded: count.describe("Rows that the board already has."), complete: z.boolean() }),
  },
  loadRestore: {
    ...bulk,
    path: "/v1/restores/{checksum}/rows",
    summary: "Load the next rows of an export.",
    // One row may hold D1's 2 MB, and travels escaped.
    bodyBytes: 6 * 1024 * 1024,
    input: z.strictObject({
      checksum,
      offset: count.describe("How many rows of the file come before these."),
      table: z.strictObject(layout),
      rows: rows.min(1),
    }),
    output: z.object({ loaded: count }),
  },
  finishRestore: {
    ...bulk,
    path: "/v1/restores/{checksum}/finish",
    summary: "Rebuild the search index and open the board. Call it until it is complete.",
    input: z.strictObject({ checksum, rows: count.describe("How many rows the file holds.") }),
    output: z.object({ complete: z.boolean() }),
  },
} satisfies Record<string, Operation>;

export const backupOperations = {
  ...transferOperations,
  recover: {
    ...bulk,
    path: "/v1/recover",
    summary: "After a Time Travel restore: end every allocation, skip the lost ids, and hold once-only effects.",
    input: z.strictObject({
      dropTokens: z.boolean().optional().describe("Void every agent's token; rotate each for a new one."),
    }),
    output: z.object({
      ended: count.describe("Allocations that were live."),
      tokens: z.array(z.string()).describe("The agents whose tokens work."),
      head: seq,
    }),
  },
  goAhead: {
    ...bulk,
    path: "/v1/go-ahead",
    summary: "Allow once-only effects again after a restore, once the forgotten ones are accounted for.",
    input: z.strictObject({}),
    output: z.object({ restoredAt: time }),
  },
} satisfies Record<string, Operation>;
