import { relative } from "../../../common/terminal/format.ts";
import { table } from "../../../common/terminal/table.ts";
import type { Specs } from "../spec.ts";

export const sessionSpecs: Specs = {
  listSessions: {
    words: "agent sessions",
    examples: ["muster agent sessions"],
    show({ sessions }) {
      const rows = sessions.map(({ id, agent, createdAt, browser }) => [id, agent, relative(createdAt), browser]);
      return rows.length > 0 ? table(["SESSION", "AGENT", "SIGNED IN", "BROWSER"], rows) : ["Nobody is signed in."];
    },
  },
  endSession: {
    words: "agent sign-out",
    examples: ["muster agent sign-out s-3f9a1c07be42"],
    show: ({ session }) => [`Ended the session ${session.id} of ${session.agent}.`],
  },
};
