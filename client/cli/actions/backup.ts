import { createReadStream, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Checked, checkExport } from "../../backup/check.ts";
import { exportCsv } from "../../backup/csv.ts";
import { type ExportOptions, exportBoard } from "../../backup/export.ts";
import { fileSource, saveFile, withScratchFile, withShelf } from "../../backup/files.ts";
import { pruneBoard } from "../../backup/prune.ts";
import { recoverBoard } from "../../backup/recover.ts";
import { restoreBoard } from "../../backup/restore.ts";
import { connect } from "../../common/connect.ts";
import { musterHome } from "../../common/paths.ts";
import { count } from "../../common/terminal/format.ts";
import { print, printJson, warn } from "../../common/terminal/print.ts";
import { safeText } from "../../common/terminal/safe.ts";
import { UserError } from "../../common/user-error.ts";
import type { Methods } from "../../sdk/methods.ts";
import { pastValue } from "../input/times.ts";
import { megabytes } from "../operations/specs/storage.ts";

const SIGNALS = ["SIGINT", "SIGTERM"];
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

async function writeExport(board: Methods, write: (text: AsyncIterable<string>) => Promise<void>): Promise<void> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  for (const signal of SIGNALS) process.once(signal, interrupt);
  const show = progress();
  const seen = { rows: 0, frozenAt: 0, thawedAt: 0 };
  const options: ExportOptions = {
    signal: interrupted.signal,
    onProgress: (rows) => show(`${rows} rows…`),
    onFreeze: () => Object.assign(seen, { frozenAt: performance.now() }),
    onThaw: () => Object.assign(seen, { thawedAt: performance.now() }),
    onEnd: (rows) => Object.assign(seen, { rows }),
  };
  await withShelf((shelf) => write(exportBoard(board, { ...options, shelf }))).catch((error: unknown) => {
    throw interrupted.signal.aborted ? new UserError("The export was interrupted, and wrote nothing.") : error;
  });
  for (const signal of SIGNALS) process.off(signal, interrupt);
  warn(`Exported ${seen.rows} rows. Writes were frozen for ${((seen.thawedAt - seen.frozenAt) / 1000).toFixed(1)} s.`);
}

export async function runExport(file: string | undefined, options: { csv?: "tasks" | "allocations" }): Promise<void> {
  if (!options.csv && /\.csv$/i.test(file ?? ""))
    throw new UserError("A whole board is not CSV. Add --csv tasks or --csv allocations, or name a .jsonl file.");
  const board = connect({ retries: 5 });
  const write = (text: AsyncIterable<string>): Promise<void> =>
    file === undefined || file === "-" ? printWhole(text) : saveFile(file, text);
  return options.csv ? write(exportCsv(board, options.csv)) : writeExport(board, write);
}

export async function runPrune(file: string | undefined, options: { before: string; json?: boolean }): Promise<void> {
  const before = pastValue(options.before);
  if (Date.parse(before) > Date.now()) throw new UserError(`--before ${options.before} is in the future.`);
  if (file === "-") throw new UserError("Name a file: a prune reads its export back before it removes anything.");
  const path = file ?? join(musterHome(), "pruned", `${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.jsonl.gz`);
  if (existsSync(path))
    throw new UserError(`${path} exists, and may be the only copy of an earlier prune's history. Name a new file.`);
  if (file === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const board = connect({ retries: 5 });
  await writeExport(board, (text) => saveFile(path, text));
  warn(`The history is kept in ${path}`);
  const show = progress();
  const removed = await pruneBoard(board, before, fileSource(path), ({ histories }) => show(`${histories} tasks…`));
  const { bytes } = await board.getStorage();
  if (options.json) return printJson({ file: path, before, removed, bytes });
  print(
    `Pruned the history of ${count(removed.histories, "task")} that closed before ${before}, and ${count(removed.chains, "chain")} of messages.`,
    `Removed ${count(removed.tasks, "task")} that nothing needs any more. The database holds ${megabytes(bytes)}.`,
  );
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

export async function runRecover(
  file: string | undefined,
  { dropTokens, json }: { dropTokens?: boolean; json?: boolean },
): Promise<void> {
  const reply = await recoverBoard(connect(), {
    source: file === undefined ? undefined : fileSource(file),
    dropTokens,
  });
  if (json) return printJson(reply);
  const { ended, head, tokens, keys, unsettled } = reply;
  print(
    `Ended ${count(ended, "allocation")}. The log goes on from ${head}.`,
    tokens.length > 0
      ? `Only these agents' tokens work: ${tokens.join(", ")}. Give any other a new one with \`muster agent rotate NAME\`.`
      : "No agent's token works. Give each a new one with `muster agent rotate NAME`.",
    ...(file === undefined ? [] : [`Took ${count(keys, "once-only key")} again that the board had forgotten.`]),
    ...(unsettled.length > 0
      ? [`Find out whether these effects happened, and \`muster settle\` each: ${unsettled.join(", ")}.`]
      : []),
    GO_AHEAD,
  );
}
