import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { type Checked, checkExport } from "../../backup/check.ts";
import { exportCsv } from "../../backup/csv.ts";
import { exportBoard } from "../../backup/export.ts";
import { fileSource, saveFile, withScratchFile } from "../../backup/files.ts";
import { restoreBoard } from "../../backup/restore.ts";
import { connect } from "../../common/connect.ts";
import { print, printJson, warn } from "../../common/terminal/print.ts";
import { safeText } from "../../common/terminal/safe.ts";
import { UserError } from "../../common/user-error.ts";

const PROGRESS_MS = 2_000;
const GO_AHEAD = "Once-only effects wait until you have accounted for the forgotten ones and run `muster go-ahead`.";

/** Reports progress now and then, so that a short run says nothing. */
function progress(): (line: string) => void {
  let shownAt = Date.now();
  return (line) => {
    if (Date.now() - shownAt < PROGRESS_MS) return;
    shownAt = Date.now();
    warn(line);
  };
}

/** Goes through a scratch file, so that a slow reader cannot hold the freeze, nor get half of an export. */
function printWhole(text: AsyncIterable<string>): Promise<void> {
  return withScratchFile(async (path) => {
    await saveFile(path, text);
    const whole = createReadStream(path, "utf8");
    await pipeline(process.stdout.isTTY ? whole.map((chunk) => safeText(chunk)) : whole, process.stdout, {
      end: false,
    });
  });
}

export async function runExport(file: string | undefined, options: { csv?: "tasks" | "allocations" }): Promise<void> {
  if (!options.csv && /\.csv$/i.test(file ?? ""))
    throw new UserError("A whole board is not CSV. Add --csv tasks or --csv allocations, or name a .jsonl file.");
  const board = connect({ retries: 5 });
  const write = (text: AsyncIterable<string>): Promise<void> =>
    file === undefined || file === "-" ? printWhole(text) : saveFile(file, text);
  if (options.csv) return write(exportCsv(board, options.csv));

  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort());
  const show = progress();
  const began = performance.now();
  const seen = { rows: 0, frozenMs: 0 };
  const text = exportBoard(board, {
    signal: interrupted.signal,
    onProgress(rows) {
      seen.rows = rows;
      show(`${rows} rows…`);
    },
    onThaw() {
      seen.frozenMs = performance.now() - began;
    },
  });
  await write(text).catch((error: unknown) => {
    throw interrupted.signal.aborted ? new UserError("The export was interrupted, and wrote nothing.") : error;
  });
  warn(`Exported ${seen.rows} rows. Writes were frozen for ${(seen.frozenMs / 1000).toFixed(1)} s.`);
}

function describe({ counts, rows, exportedAt }: Checked): string {
  return `${counts.tasks ?? 0} tasks and ${counts.events ?? 0} events (${rows} rows), as of ${exportedAt}`;
}

export async function runRestore(file: string, options: { check?: boolean; json?: boolean }): Promise<void> {
  if (file === "-") {
    return withScratchFile((path) => saveFile(path, process.stdin).then(() => runRestore(path, options)));
  }
  const show = progress();
  const result = options.check
    ? await checkExport(fileSource(file))
    : await restoreBoard(connect({ retries: 5 }), fileSource(file), (loaded, of) => show(`${loaded} of ${of} rows…`));
  const { tables: _tables, file: _mark, ...summary } = result;
  if (options.json) printJson(summary);
  else if (!("already" in result)) print(`The file is whole: ${describe(result)}.`);
  else print(`${result.already ? "This board has already restored" : "Restored"} ${describe(result)}.`, GO_AHEAD);
}

export async function runRecover({ dropTokens, json }: { dropTokens?: boolean; json?: boolean }): Promise<void> {
  const reply = await connect().recover({ dropTokens });
  if (json) return printJson(reply);
  print(
    `Ended ${reply.ended} allocation(s). The log goes on from ${reply.head}.`,
    reply.tokens.length > 0
      ? `These agents have the tokens that they had at the restored time, even if you later revoked or rotated them: ${reply.tokens.join(", ")}.`
      : "No agent's token works. Give each a new one with `muster agent rotate NAME`.",
    GO_AHEAD,
  );
}
