import type * as z from "zod";
import { agentOperations } from "./operations/agents.ts";
import { attachmentOperations } from "./operations/attachments.ts";
import { attentionOperations } from "./operations/attention.ts";
import { backupOperations } from "./operations/backup.ts";
import { commentOperations } from "./operations/comments.ts";
import { effectOperations } from "./operations/effects.ts";
import { factOperations } from "./operations/facts.ts";
import { haltOperations } from "./operations/halts.ts";
import { importOperations } from "./operations/imports.ts";
import { logOperations } from "./operations/log.ts";
import { mailOperations } from "./operations/mail.ts";
import { metricOperations } from "./operations/metrics.ts";
import { policyOperations } from "./operations/policy.ts";
import { projectOperations } from "./operations/projects.ts";
import { reviewOperations } from "./operations/review.ts";
import { scheduleOperations } from "./operations/schedules.ts";
import { sessionOperations } from "./operations/sessions.ts";
import { storageOperations } from "./operations/storage.ts";
import { sweepOperations } from "./operations/sweep.ts";
import { taskOperations } from "./operations/tasks.ts";
import { workOperations } from "./operations/work.ts";

/** Every operation of the board. */
export const operations = {
  ...agentOperations,
  ...sessionOperations,
  ...policyOperations,
  ...taskOperations,
  ...commentOperations,
  ...workOperations,
  ...effectOperations,
  ...factOperations,
  ...logOperations,
  ...mailOperations,
  ...attentionOperations,
  ...haltOperations,
  ...scheduleOperations,
  ...metricOperations,
  ...reviewOperations,
  ...attachmentOperations,
  ...sweepOperations,
  ...importOperations,
  ...backupOperations,
  ...storageOperations,
  ...projectOperations,
};

export type OperationName = keyof typeof operations;
export type Input<Name extends OperationName> = z.input<(typeof operations)[Name]["input"]>;
export type Output<Name extends OperationName> = z.output<(typeof operations)[Name]["output"]>;

export const OPERATION_NAMES = Object.keys(operations) as OperationName[];
