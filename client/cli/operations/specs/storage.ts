import type { Specs } from "../spec.ts";

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
}

export const storageSpecs: Specs = {
  getStorage: {
    words: "storage",
    examples: ["muster storage"],
    show: ({ bytes, limitBytes, warn, prunedThrough, prunedBefore }) => [
      `The database holds ${megabytes(bytes)} of ${megabytes(limitBytes)}.`,
      ...(prunedBefore ? [`It was pruned up to ${prunedBefore}. The log is whole after event ${prunedThrough}.`] : []),
      ...(warn ? ["It is filling up. Run `muster prune --before DATE`."] : []),
    ],
  },
};
