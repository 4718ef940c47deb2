/** Checks to take out of the board, each with the promise that the simulation must then find broken. */
export const MUTANTS = {
  fence: { breaks: "fence", cuts: [{ file: "worker/rules/work/leases.ts", name: "fence" }] },
  cap: { breaks: "caps", cuts: [{ file: "worker/rules/work/mutations.ts", name: "wouldPass" }] },
  twin: {
    breaks: "twins",
    cuts: [{ file: "worker/store/tasks/twins.ts", name: "mergeable", returns: '"random() is null"' }],
  },
  // The rules stay whole here, so only a commit that falls between another's load and commit can show it.
  commit: { breaks: "fence", cuts: [{ file: "worker/store/commit.ts", name: "guard", returns: "[]" }] },
};
