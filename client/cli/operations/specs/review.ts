import { UserError } from "../../../common/user-error.ts";
import type { Flag } from "../../input/flags.ts";
import { append } from "../../input/values.ts";
import { showFollowUp } from "../../views/follow-ups.ts";
import type { Specs } from "../spec.ts";

const lineFlag: Flag = {
  name: "line",
  value: "file:line:text",
  description: "A comment on one line of its diff. Repeatable.",
  repeats: true,
  apply(input, given) {
    const [, file, line, text] = /^(.+?):(\d+):\s*(.+)$/s.exec(given) ?? [];
    if (!file) throw new UserError('Write --line as FILE:LINE:TEXT, such as "src/cart.js:12: Round first."');
    append(input, "lines", { file, line: Number(line), text });
  },
};

export const reviewSpecs: Specs = {
  sendBack: {
    examples: [
      'muster send-back 12 "Keep the old flag working."',
      'muster send-back 12 "See my note." --line "src/cart.js:40: Round before you add."',
    ],
    positionals: ["id", "remark"],
    fields: { lines: false },
    flags: [lineFlag],
    show: (reply, { id }) => showFollowUp(id, reply),
  },
  revert: {
    examples: ['muster revert 12 --reason "It breaks the export."'],
    fields: { reason: { about: "Why, for the record." } },
    show: (reply, { id }) => showFollowUp(id, reply),
  },
  // `muster review`, `diff` and `log` are made of these.
  getNight: { words: "raw get-night", examples: ["muster raw get-night --project shop"] },
  attach: { words: "raw attach", examples: ["muster raw attach 12 --file upload.json"] },
  listAttachments: { words: "raw list-attachments", examples: ["muster raw list-attachments 12"] },
  getAttachment: { words: "raw get-attachment", examples: ["muster raw get-attachment 12 3"] },
  postNight: {
    words: "webhook night",
    examples: ["muster webhook night"],
    show: ({ delivered, detail }) => [`${delivered ? "Delivered." : "Not delivered."} ${detail}`],
    declines: ({ delivered }) => !delivered,
  },
};
