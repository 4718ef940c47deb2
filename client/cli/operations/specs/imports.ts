import { badge } from "../../../common/terminal/format.ts";
import { table } from "../../../common/terminal/table.ts";
import type { Specs } from "../spec.ts";

export const importSpecs: Specs = {
  // `muster import` reads a tracker's file and sends it in batches. This sends one batch as it is.
  importTasks: { words: "raw import-tasks", examples: ["muster raw import-tasks --file records.json"] },
  // These two are steps of `muster import --sync`.
  updateImports: { words: "raw update-imports" },
  setImportStatus: { words: "raw set-import-status" },
  listImports: {
    words: "imports",
    examples: ["muster imports beads"],
    positionals: ["system"],
    fields: { system: { about: "The tracker, as `muster import` named it." } },
    show({ imports }) {
      const rows = imports.map(({ sourceId, taskId, status, title }) => [sourceId, taskId, badge(status), title]);
      return rows.length > 0 ? table(["SOURCE", "TASK", "STATUS", "TITLE"], rows) : ["Nothing was imported from it."];
    },
  },
  getOriginal: {
    words: "original",
    summary: "Show an imported task's record as its tracker wrote it.",
    examples: ["muster original 12"],
    fields: { page: { hidden: true } },
    allPages: true,
    show: ({ text }) => [text],
  },
};
