import { count } from "../../../common/terminal/format.ts";
import { showAttention } from "../../views/attention.ts";
import { showEvents } from "../../views/events.ts";
import type { Specs } from "../spec.ts";

export const memorySpecs: Specs = {
  resume: { examples: ["muster resume"], show: ({ text }) => [text] },
  saveNotes: {
    words: "notes",
    examples: ['muster notes "The flaky test is in session.test.ts."', "muster notes - < notes.md"],
    positionals: ["text"],
    fields: { text: { about: "All that you want to remember; - is standard input." } },
    show: ({ notes }) => [`Saved ${count(notes.length, "character")}. \`muster resume\` gives them back.`],
  },
  listEvents: {
    words: "events",
    summary: "Read a page of the event log, in order.",
    examples: ["muster events --task 12", "muster events --after 200 --type task.done"],
    fields: {
      after: { about: "Start after this seq." },
      taskId: { about: "Only this task's." },
      type: { about: "Only this type, such as task.done." },
      limit: { about: "At most this many; 100 by default." },
    },
    show: showEvents,
  },
  saveCursor: {
    words: "cursor",
    examples: ["muster cursor mailer 240"],
    positionals: ["name", "seq"],
    show: ({ cursor }) => [`Cursor ${cursor.name} is at ${cursor.seq}.`],
  },
  attention: { examples: ["muster attention"], show: showAttention },
};
