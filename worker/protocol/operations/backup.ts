import * as z from "zod";
import { agent } from "../agents.ts";
import { id, json, seq, time } from "../common.ts";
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
const page = z.object({
  rows,
  next: count.describe("Pass it as `after`, until it is `last`."),
  stamp: z.int().describe("It changes when one of these rows does. Compare it with `surveyExport`'s."),
});
const stretch = {
  table: identifier.describe("The table's name."),
  after: count.describe("The position of the last row already read; 0 at first."),
  last: count.describe("Read no row past this position."),
};
const prunings = count.describe("Rises with each request that prunes.");
const milliseconds = z.int().describe("In milliseconds since 1970, as an export has it.");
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
  surveyExport: {
    ...bulk,
    path: "/v1/exports/survey",
    summary: "Name the tables that an export may copy before its freeze, and tell which of their pages have changed.",
    input: z.strictObject({
      ends: z.record(identifier, z.array(count)).describe("By table, the `next` of each page that you have, in order."),
    }),
    output: z.object({
      tables: z
        .array(
          z.object({
            name: identifier.describe("The table's name."),
            last: count.describe("The position of its last row."),
            stamps: z.array(z.int()).describe("The stamp that each of your pages has now."),
          }),
        )
        .describe("The tables that may be copied early."),
    }),
  },
  copyExport: {
    ...bulk,
    path: "/v1/exports/copy",
    summary: "Read the next rows of a table with no freeze. They may change afterwards.",
    input: z.strictObject(stretch),
    output: page,
  },
  startExport: {
    ...bulk,
    path: "/v1/exports",
    summary: "Freeze writes and start an export. The freeze expires unless rows keep being read.",
    input: z.strictObject({}),
    output: manifest.extend({
      id: exportId,
      exportedAt: time,
      prunings,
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
    input: z.strictObject({
      id: exportId,
      ...stretch,
      prunings: prunings
        .optional()
        .describe("As `startExport` gave it. The read is refused if a prune has come since."),
    }),
    output: page,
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
    // A local board of an earlier release could store a row of 8 MB, and it travels escaped.
    bodyBytes: 32 * 1024 * 1024,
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
  carryKeys: {
    ...bulk,
    path: "/v1/recover/keys",
    summary: "After `recover`: take again the once-only keys that a later export shows as taken.",
    input: z.strictObject({
      effects: z
        .array(
          z.object({
            id: id.describe("Effect id."),
            taskId: id.describe("Its task, which the board may have lost."),
            allocationId: id.describe("Its allocation."),
            agent: identifier.describe("Who asked for it."),
            target: z.string().describe("What it changes."),
            onceKey: z.string().describe("Its once-only key."),
            happened: z.literal(true).nullable().describe("Null if it is unsettled."),
            result: json.describe("What its settlement gave."),
            createdAt: milliseconds,
            settledAt: milliseconds.nullable().describe("Null if it is unsettled."),
            settledBy: identifier.nullable().describe("Who settled it."),
          }),
        )
        .describe("Rows of the export's `effects` and `kept_effects` that hold a key."),
    }),
    output: z.object({
      carried: count.describe("Of these, the keys that the board had forgotten."),
      unsettled: z.array(id).describe("The carried effects that an operator must settle before the go-ahead."),
    }),
  },
} satisfies Record<string, Operation>;

export const backupOperations = {
  ...transferOperations,
  recover: {
    ...bulk,
    path: "/v1/recover",
    summary: "After a Time Travel restore: end every allocation, skip the lost ids, and hold once-only effects.",
    input: z.strictObject({
      dropTokens: z
        .boolean()
        .optional()
        .describe("Void every agent's token; rotate each for a new one. True by default, unless `later` is given."),
      later: z
        .strictObject({
          exportedAt: time.describe("When it was made."),
          lastTaskId: count.describe("How far it had counted its tasks."),
          agents: z
            .array(
              z.object({
                name: identifier.describe("The agent's name."),
                role: agent.shape.role.describe("Its role."),
                status: agent.shape.status.describe("Whether it was active, paused or revoked."),
                autoApprove: z.boolean().describe("Whether its proposals needed no approval."),
                factPrefixes: z.array(z.string()).describe("The facts that it could report."),
                effectTargets: z.array(z.string()).describe("The effects that it could settle."),
                projects: z.array(z.string()).describe("The projects that it was confined to."),
                tokenHash: z.string().nullable().describe("The hash of its token."),
                createdAt: milliseconds,
              }),
            )
            .describe("The rows of its `agents`."),
        })
        .optional()
        .describe("From an export made before the board went back. A token that it does not bear out is voided."),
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
