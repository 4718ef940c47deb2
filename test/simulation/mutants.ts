/** Checks to take out of the board, each with the promise that the simulation must then find broken. */
export const MUTANTS = {
  fence: { breaks: "fence", cuts: [{ file: "worker/rules/work/leases.ts", name: "fence" }] },
  cap: { breaks: "caps", cuts: [{ file: "worker/rules/work/mutations.ts", name: "wouldPass" }] },
  twin: {
    breaks: "twins",
    cuts: [{ file: "worker/rules/tasks/twins.ts", name: "mayReplace", returns: "false" }],
  },
  strictness: {
    breaks: "strictness",
    cuts: [{ file: "worker/rules/tasks/strictness.ts", name: "lostTerms", returns: "[]" }],
  },
  history: {
    breaks: "remembered",
    cuts: [{ file: "worker/store/tasks/comments.ts", name: "commentWrites", returns: "[]" }],
  },
  seen: {
    breaks: "seen",
    cuts: ["expectAsSeen", "expectSoleDecider"].map((name) => ({ file: "worker/rules/tasks/stale.ts", name })),
  },
  replay: {
    breaks: "once",
    cuts: [{ file: "worker/rules/effects.ts", name: "answerToReplay", returns: "{ allowed: true }" }],
  },
  schedule: { breaks: "schedule", cuts: [{ file: "worker/store/schedules.ts", name: "scheduleUnchanged" }] },
  budget: { breaks: "budget", cuts: [{ file: "worker/store/projects/spend.ts", name: "countToday", returns: "[]" }] },
  // The rules stay whole here, so only a commit that falls between another's load and commit can show it.
  commit: { breaks: "fence", cuts: [{ file: "worker/store/commit.ts", name: "guard", returns: "[]" }] },
};
