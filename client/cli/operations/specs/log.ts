import { showEvents } from "../../views/events.ts";
import { showActivity } from "../../views/overview.ts";
import type { Specs } from "../spec.ts";

export const logSpecs: Specs = {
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
  getActivity: {
    words: "activity",
    examples: ["muster activity --since 12h"],
    fields: {
      after: { about: "Start after this seq." },
      through: { about: "End at this seq; the head by default." },
      bucketSeconds: { about: "The length of the buckets in --json; 3,600 by default." },
    },
    show: showActivity,
  },
};
