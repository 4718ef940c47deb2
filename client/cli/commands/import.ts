import { type Command, InvalidArgumentError, Option } from "commander";
import { FORMATS } from "../../importers/backlog.ts";
import { COLUMNS, type ColumnChoices, fieldNamed } from "../../importers/columns.ts";
import type { StatusWords } from "../../importers/vocabulary.ts";
import type { ImportStatus } from "../../sdk/index.ts";
import { defineCommand } from "../define.ts";

function addStatusWord(text: string, earlier: StatusWords = {}): StatusWords {
  const [, word, status] = /^(.+)=(queued|proposed|done|cancelled)$/.exec(text) ?? [];
  if (!word) throw new InvalidArgumentError("Use WORD=queued, WORD=proposed, WORD=done or WORD=cancelled.");
  return { ...earlier, [word]: status as ImportStatus };
}

function addColumn(text: string, earlier: ColumnChoices = []): ColumnChoices {
  const [, left = "", right = ""] = /^(.+)=(.+)$/.exec(text) ?? [];
  if (!fieldNamed(left) && !fieldNamed(right))
    throw new InvalidArgumentError(`Use HEADING=FIELD, where FIELD is one of ${COLUMNS.join(", ")}.`);
  return [...earlier, [left, right]];
}

export function importCommand(program: Command): void {
  defineCommand(program, {
    usage: "import <path>",
    summary: "Import a backlog, or follow its edits: a Markdown list, CSV, or a tracker's JSON.",
    examples: [
      "muster import TODO.md --sync --project shop",
      "muster import .beads/issues.jsonl --dry-run",
      "muster import tasks.csv --status 'Signed off=done' --column 'Stage=status'",
      "gh issue list --limit 1000 --json number,url,title,body,state,labels | muster import -",
    ],
  })
    .option("--sync", "Also amend the tasks whose items were edited, and close those that were ticked or deleted.")
    .option("--yes", "With --sync, cancel many tasks without asking.")
    .option("--project <name>", "The tasks' project, which keeps repositories apart; muster.yaml's by default.")
    .option("--dry-run", "Show what it would import, and write nothing.")
    .addOption(new Option("--format <name>", "Read it as this, instead of detecting it.").choices(FORMATS))
    .option("--system <name>", "The source system, which keeps this backlog's ids apart; the format by default.")
    .option("--status <word=status>", "What one of the file's statuses means. Repeat it for more.", addStatusWord)
    .option(
      "--column <heading=field>",
      "Which field a column holds, such as title or dependsOn. Repeatable.",
      addColumn,
    )
    .option("--encoding <name>", "For a file that is not UTF-8, such as windows-1252 or utf-16le.")
    .option("--verbose", "List every record and repair.")
    .option("--json", "Print the report as JSON.")
    .action(async (path, options) => (await import("../actions/import.ts")).runImport(path, options));
}
