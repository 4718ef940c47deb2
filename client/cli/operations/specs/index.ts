import type { CommandHelp } from "../../define.ts";
import type { Specs } from "../spec.ts";
import { agentSpecs } from "./agents.ts";
import { attentionSpecs } from "./attention.ts";
import { backupSpecs } from "./backup.ts";
import { commentSpecs } from "./comments.ts";
import { decisionSpecs } from "./decisions.ts";
import { effectSpecs } from "./effects.ts";
import { factSpecs } from "./facts.ts";
import { haltSpecs } from "./halts.ts";
import { importSpecs } from "./imports.ts";
import { logSpecs } from "./log.ts";
import { mailSpecs } from "./mail.ts";
import { policySpecs } from "./policy.ts";
import { projectSpecs } from "./projects.ts";
import { reviewSpecs } from "./review.ts";
import { scheduleSpecs } from "./schedules.ts";
import { sessionSpecs } from "./sessions.ts";
import { storageSpecs } from "./storage.ts";
import { sweepSpecs } from "./sweep.ts";
import { taskSpecs } from "./tasks.ts";
import { workSpecs } from "./work.ts";

/** Commands that only hold others. */
export const PARENTS: CommandHelp[] = [
  {
    usage: "agent",
    summary: "Add, change, pause or revoke an agent.",
    examples: ["muster agent add w1 --role worker"],
  },
  { usage: "project", summary: "Show, change or pause a project.", examples: ["muster project show shop"] },
  {
    usage: "schedule",
    summary: "File a task again and again, by a cron line.",
    examples: ['muster schedule set digest --cron "0 9 * * *" --title "Write the digest"'],
  },
  { usage: "webhook", summary: "Test the board's webhook.", examples: ["muster webhook test"] },
  {
    usage: "raw",
    summary:
      "Send one of the requests that `import`, `export`, `restore` and `chains` are made of, as the API takes it.",
    examples: ["muster raw import-tasks --file records.json"],
  },
];

/** An operation that is missing here still gets a command, with flags and output from its schemas. */
export const specs: Specs = {
  ...agentSpecs,
  ...policySpecs,
  ...taskSpecs,
  ...decisionSpecs,
  ...commentSpecs,
  ...workSpecs,
  ...effectSpecs,
  ...factSpecs,
  ...logSpecs,
  ...mailSpecs,
  ...attentionSpecs,
  ...haltSpecs,
  ...scheduleSpecs,
  ...reviewSpecs,
  ...sessionSpecs,
  ...sweepSpecs,
  ...importSpecs,
  ...backupSpecs,
  ...storageSpecs,
  ...projectSpecs,
};
