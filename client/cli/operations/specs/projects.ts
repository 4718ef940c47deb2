import { showProject, showProjects, showSpend } from "../../views/projects.ts";
import type { Specs } from "../spec.ts";

export const projectSpecs: Specs = {
  listProjects: { words: "projects", examples: ["muster projects"], show: showProjects },
  getProject: { words: "project show", examples: ["muster project show shop"], show: showProject },
  putProject: {
    words: "project set",
    examples: [
      'muster project set shop --default-check "command:npm test" --constraint "Keep the public API."',
      "muster project set shop --daily-budget usd=20 --daily-budget timeZone=Europe/Berlin",
    ],
    clears: true,
    variants: [
      {
        words: "project pause",
        summary: "Grant none of a project's tasks. Work under way goes on.",
        examples: ["muster project pause shop"],
        fixed: { paused: true },
      },
      {
        words: "project unpause",
        summary: "Grant a project's tasks again.",
        examples: ["muster project unpause shop"],
        fixed: { paused: false },
      },
    ],
    show: showProject,
  },
  getSpend: { words: "spend", examples: ["muster spend", "muster spend --by task --since 7d"], show: showSpend },
  reportSpend: {
    words: "spend report",
    examples: ["muster spend report --spent usd=0.4,tokens=52000"],
    show: ({ waitingOn }) =>
      waitingOn.length > 0 ? waitingOn.map(({ detail }) => detail) : ["More may be spent today."],
    declines: ({ waitingOn }) => waitingOn.length > 0,
  },
};
