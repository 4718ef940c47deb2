import type { Specs } from "../spec.ts";

export const haltSpecs: Specs = {
  reportHalt: {
    words: "attention halt",
    examples: ["muster attention halt --file halt.json"],
    show: ({ halted }) => [halted ? "The attention list shows your halt." : "You have no halt on record."],
  },
};
