import type { ImportRecord, ImportStatus } from "../sdk/index.ts";

export const FORMATS = ["beads", "taskmaster", "backlog-md", "github", "checklist", "csv", "ralph", "trello"] as const;
export type Format = (typeof FORMATS)[number];

/** Input past these is refused before any work is done on it. */
export const IMPORT_LIMITS = { megabytes: 64, depth: 40 };

/** A source id, or the entry itself where the file's nesting says which is meant. */
export type Ref = string | Entry;

/** One record as its file gives it: nothing is repaired or cut yet. */
export interface Entry {
  /** Empty when the record has none. */
  id: string;
  title: string;
  /** In the tracker's own word. */
  status: string;
  /** What an open record becomes instead, because of a flag or its folder. */
  parked?: ImportStatus;
  /** The headings, lists or labels that it stands under, nearest first. One such as "Done" decides an open record. */
  places: string[];
  /** Something in it that may mean it is not to be worked on, and was not understood. An open record is then proposed. */
  doubt?: string;
  priority: string;
  labels: string[];
  description: string;
  /** Further text, by heading. */
  sections: [heading: string, text: string][];
  criteria: string;
  /** Why it was closed. */
  summary: string;
  notBefore: string;
  parents: Ref[];
  dependsOn: Ref[];
  /** The same edges, where the file states them from the other end. */
  children: Ref[];
  blocks: Ref[];
  contract: Pick<ImportRecord, "constraints" | "checks" | "scope" | "needsOperator">;
  original: string;
}

export function newEntry(fields: Partial<Entry>): Entry {
  return {
    ...{
      id: "",
      title: "",
      status: "",
      places: [],
      priority: "",
      labels: [],
      description: "",
      sections: [],
      criteria: "",
    },
    ...{ summary: "", notBefore: "", parents: [], dependsOn: [], children: [], blocks: [], contract: {}, original: "" },
    ...fields,
  };
}

/** What the importer tells the user, each kind with its heading in the report. */
export const NOTE_KINDS = {
  tombstone: "Skipped: tombstones",
  not_a_task: "Skipped: not tasks",
  invalid_yaml: "Read in spite of invalid YAML",
  repeated_id: "Repeated ids, given a suffix",
  dangling_dependency: "Dependencies dropped: the target is missing",
  dangling_parent: "Parents dropped: the target is missing",
  extra_parent: "Parents dropped: a task has only one",
  closed_parent: "Parents dropped: closed, with an open child",
  cycle: "Edges dropped to break a cycle",
  cancelled_dependency: "Waiting on a cancelled task until you amend them",
  unknown_status: "Proposed, since the status is not known. Map it with --status 'WORD=queued', or done or cancelled",
  placed: "Not queued, because of a heading or a label. Change that with --status 'NAME=queued'",
  doubt: "Proposed, since it may not be ready for work",
  unknown_value: "Values that were not understood",
  too_long: "Cut to the board's limits, and whole in the original",
  changed: "Already on the board under another title, and left as they are (see --sync)",
  finished: "Closed on the board, though open in the list, and not reopened",
  maybe_finished: "Added as proposed, since a closed task may be the same work",
  edited_on_board: "Edited on the board too, which keeps its own version",
  not_followed: "Left as they are until the next sync",
} as const;

export interface Note {
  kind: keyof typeof NOTE_KINDS;
  /** A source id, a line or a file. */
  at: string;
  detail: string;
}

export interface Backlog {
  format: Format;
  entries: Entry[];
  notes: Note[];
  /** Tells this list from others of its format. */
  list?: string;
  /** Its tracker never gives an id to another record, as a plan's numbering does. */
  stableIds?: boolean;
  /** The ids of lines that are not read as tasks, but would be in a list with no boxes. A sync leaves their tasks alone. */
  unboxed?: string[];
  /** Equal for two spellings of one id. Without it, only letter case may differ. */
  idKey?: (id: string) => string;
}
