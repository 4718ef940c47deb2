import { count } from "../../../common/terminal/format.ts";
import { showInbox, showMessage, showMessages, showSent } from "../../views/mail.ts";
import type { Specs } from "../spec.ts";

export const mailSpecs: Specs = {
  sendMessage: {
    words: "send",
    examples: [
      'muster send role:coordinator "Is staging free?" --kind ask --task 12',
      'muster send w1 "It is." --kind answer --reply-to 31',
    ],
    positionals: ["to", "body"],
    fields: { body: { about: "The message; - is standard input." } },
    show: showSent,
  },
  inbox: {
    summary: "Read your mail. It comes again until you pass --handled-through.",
    examples: ["muster inbox --wait 50", "muster inbox --handled-through 31"],
    show: showInbox,
  },
  listMessages: {
    words: "messages",
    examples: ["muster messages --agent w1", "muster messages --held"],
    fields: { chainId: { name: "chain" }, held: { about: "Only held mail." } },
    show: showMessages,
  },
  getMessage: { words: "message", examples: ["muster message 31"], show: showMessage },
  dismissAlarm: {
    words: "dismiss",
    examples: ["muster dismiss 2"],
    show: (_reply, { id }) => [`Alarm ${id} is dismissed.`],
  },
  // `muster chains` does these three, and shows the thread too.
  chainHealth: { words: "raw chain-health" },
  releaseMail: {
    words: "raw release-mail",
    examples: ["muster raw release-mail 31"],
    show: ({ released }) => [`Released ${count(released, "message")}.`],
  },
  dropMail: {
    words: "raw drop-mail",
    examples: ["muster raw drop-mail 31"],
    show: ({ dropped }) => [`Dropped ${count(dropped, "message")}.`],
  },
};
