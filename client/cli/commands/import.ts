import { type Command, InvalidArgumentError, Option } from "commander";
import { FORMATS } from "../../importers/backlog.ts";
import type { StatusWords } from "../../importers/vocabulary.ts";
import type { ImportStatus } from "../../sdk/index.ts";
import { defineCommand } from "../define.ts";

function addStatusWord(text: string, earlier: StatusWords = {}): StatusWords {
  const [, word, status] = /^(.+)=(queued|proposed|done|cancelled)$/.exec(text) ?? [];
  if (!word) throw new InvalidArgumentError("Use WORD=queued, WORD=proposed, WORD=done or WORD=cancelled.");
  return { ...earlier, [word]: status as ImportStatus };
}

export function importCommand(program: Command): void {
  defineCommand(program, {
    usage: "import <path>",
    summary: "Import a backlog: beads, Task Master, Backlog.md, GitHub issues, a Markdown checklist or CSV.",
    examples: [
      "muster import .beads/issues.jsonl --dry-run",
      "muster import tasks.csv --status 'Signed off=done'",
      "gh issue list --limit 1000 --json number,url,title,body,state,labels | muster import -",
    ],
  })
    .option("--dry-run", "Show what it would import, and write nothing.")
    .addOption(new Option("--format <name>", "Read it as this, instead of detecting it.").choices(FORMATS))
    .option("--system <name>", "The source system, which keeps this backlog's ids apart; the format by default.")
    .option("--status <word=status>", "What one of the file's statuses means. Repeat it for more.", addStatusWord)
    .option("--encoding <name>", "Such as windows-1252. UTF-8, and UTF-16 with a byte order mark, need none.")
    .option("--verbose", "List every record and repair.")
    .option("--json", "Print the report as JSON.")
    .action(async (path, options) => (await import("../actions/import.ts")).runImport(path, options));
}
