import { showAttention } from "../../views/attention.ts";
import type { Specs } from "../spec.ts";

export const attentionSpecs: Specs = {
  attention: { examples: ["muster attention"], show: showAttention },
  getMetrics: { words: "metrics", examples: ["muster metrics"], show: ({ text }) => [text.trimEnd()] },
  testWebhook: {
    words: "webhook test",
    examples: ["muster webhook test"],
    show: ({ delivered, detail }) => [`${delivered ? "Delivered." : "Not delivered."} ${detail}`],
    declines: ({ delivered }) => !delivered,
  },
};
