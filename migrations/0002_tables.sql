CREATE TABLE `attachment_parts` (
	`attachmentId` integer NOT NULL,
	`start` integer NOT NULL,
	`data` text NOT NULL,
	PRIMARY KEY(`attachmentId`, `start`),
	FOREIGN KEY (`attachmentId`) REFERENCES `attachments`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `attachments` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`taskId` integer NOT NULL,
	`allocationId` integer NOT NULL,
	`key` text NOT NULL,
	`kind` text NOT NULL,
	`bytes` integer NOT NULL,
	`closed` integer NOT NULL,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	FOREIGN KEY (`taskId`) REFERENCES `tasks`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`allocationId`) REFERENCES `allocations`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `attachments_key` ON `attachments` (`allocationId`,`key`);--> statement-breakpoint
CREATE INDEX `attachments_task` ON `attachments` (`taskId`);--> statement-breakpoint
CREATE TABLE `comments` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`taskId` integer NOT NULL,
	`kind` text NOT NULL,
	`author` text NOT NULL,
	`role` text NOT NULL,
	`createdAt` integer NOT NULL,
	`file` text,
	`line` integer,
	`question` text,
	`body` text NOT NULL,
	FOREIGN KEY (`taskId`) REFERENCES `tasks`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `comments_task` ON `comments` (`taskId`);--> statement-breakpoint
CREATE INDEX `comments_decisions` ON `comments` (`taskId`) WHERE kind in ('answer', 'guidance');--> statement-breakpoint
CREATE TABLE `halts` (
	`agent` text PRIMARY KEY NOT NULL,
	`reason` text NOT NULL,
	`project` text,
	`detail` text NOT NULL,
	`since` integer NOT NULL,
	`until` integer
);
--> statement-breakpoint
CREATE TABLE `metric_totals` (
	`id` integer PRIMARY KEY NOT NULL,
	`seq` integer NOT NULL,
	`totals` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `daily_spend` (
	`project` text PRIMARY KEY NOT NULL,
	`capTokens` integer,
	`capMicroUsd` integer,
	`until` integer NOT NULL,
	`tokens` integer NOT NULL,
	`microUsd` integer NOT NULL,
	`reachedAt` integer
);
--> statement-breakpoint
CREATE INDEX `daily_spend_reached` ON `daily_spend` (`until`) WHERE reachedAt is not null;--> statement-breakpoint
CREATE TABLE `projects` (
	`name` text PRIMARY KEY NOT NULL,
	`settings` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `projects_paused` ON `projects` (`name`) WHERE settings ->> 'paused';--> statement-breakpoint
CREATE TABLE `spend` (
	`at` integer NOT NULL,
	`taskId` integer NOT NULL,
	`agent` text NOT NULL,
	`project` text NOT NULL,
	`tokens` integer NOT NULL,
	`microUsd` integer NOT NULL,
	PRIMARY KEY(`at`, `taskId`, `agent`, `project`)
);
--> statement-breakpoint
CREATE TABLE `schedules` (
	`name` text PRIMARY KEY NOT NULL,
	`rev` integer NOT NULL,
	`nextAt` integer,
	`lastTaskId` integer,
	`lastFiledAt` integer,
	`skippedSince` integer,
	`cron` text NOT NULL,
	`timeZone` text NOT NULL,
	`fault` text,
	`task` text NOT NULL,
	FOREIGN KEY (`lastTaskId`) REFERENCES `tasks`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `schedules_next` ON `schedules` (`nextAt`) WHERE nextAt is not null;--> statement-breakpoint
CREATE INDEX `schedules_skipping` ON `schedules` (`skippedSince`) WHERE skippedSince is not null;--> statement-breakpoint
CREATE TABLE `console_sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`agent` text NOT NULL,
	`tokenHash` text,
	`browser` text NOT NULL,
	`createdAt` integer NOT NULL,
	`expiresAt` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `storage_probe` (
	`filler` text
);
--> statement-breakpoint
CREATE TABLE `storage_warning` (
	`id` integer PRIMARY KEY NOT NULL,
	`since` integer NOT NULL,
	`megabytes` integer NOT NULL,
	`limitMegabytes` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `kept_effects` (
	`id` integer PRIMARY KEY NOT NULL,
	`taskId` integer NOT NULL,
	`allocationId` integer NOT NULL,
	`agent` text NOT NULL,
	`target` text NOT NULL,
	`onceKey` text NOT NULL,
	`happened` integer,
	`createdAt` integer NOT NULL,
	`settledAt` integer,
	`settledBy` text,
	`result` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `kept_effects_onceKey_unique` ON `kept_effects` (`onceKey`);--> statement-breakpoint
CREATE TABLE `refused_effects` (
	`taskId` integer NOT NULL,
	`effectId` integer NOT NULL,
	PRIMARY KEY(`taskId`, `effectId`),
	FOREIGN KEY (`taskId`) REFERENCES `tasks`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`effectId`) REFERENCES `effects`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `refused_effects_effect` ON `refused_effects` (`effectId`);--> statement-breakpoint
DROP INDEX `tasks_ready_labels`;--> statement-breakpoint
DROP INDEX `tasks_ready`;--> statement-breakpoint
DROP INDEX `tasks_awaiting`;--> statement-breakpoint
ALTER TABLE `tasks` ADD `reworkOf` integer;--> statement-breakpoint
ALTER TABLE `tasks` ADD `reverts` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `project` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `dueAt` integer;--> statement-breakpoint
ALTER TABLE `tasks` ADD `calls` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `lesson` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `wokenAt` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `requires` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `protect` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `mayChange` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `once` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `input` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `output` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `prunedAt` integer;--> statement-breakpoint
CREATE INDEX `tasks_claimable` ON `tasks` (`project`,`assignee`,`requires`,`priority`,case when dueAt is null then 9007199254740991 else dueAt end) WHERE status = 'queued' and blocked = 0 and (notBefore is null or notBefore <= wokenAt);--> statement-breakpoint
CREATE INDEX `tasks_claimable_labels` ON `tasks` (`project`,`assignee`,requires || labels,`priority`,case when dueAt is null then 9007199254740991 else dueAt end) WHERE status = 'queued' and blocked = 0 and (notBefore is null or notBefore <= wokenAt) and labels != '[]';--> statement-breakpoint
CREATE INDEX `tasks_ready_scoped` ON `tasks` (`project`,`priority`,case when dueAt is null then 9007199254740991 else dueAt end) WHERE status = 'queued' and blocked = 0 and (notBefore is null or notBefore <= wokenAt) and scopePrefixes != '[]';--> statement-breakpoint
CREATE INDEX `tasks_asleep` ON `tasks` (`notBefore`) WHERE status = 'queued' and notBefore > wokenAt;--> statement-breakpoint
CREATE INDEX `tasks_assignee` ON `tasks` (`assignee`) WHERE assignee is not null;--> statement-breakpoint
CREATE INDEX `tasks_late` ON `tasks` (`dueAt`) WHERE dueAt is not null and finishedAt is null;--> statement-breakpoint
CREATE INDEX `tasks_outages` ON `tasks` (`id`) WHERE outages >= 20 and finishedAt is null;--> statement-breakpoint
CREATE INDEX `tasks_rework` ON `tasks` (`reworkOf`) WHERE reworkOf is not null;--> statement-breakpoint
CREATE INDEX `tasks_done` ON `tasks` (`finishedAt`) WHERE status = 'done';--> statement-breakpoint
CREATE INDEX `tasks_escalated_title` ON `tasks` (`titleKey`) WHERE status = 'escalated';--> statement-breakpoint
CREATE INDEX `tasks_ready` ON `tasks` (`priority`,case when dueAt is null then 9007199254740991 else dueAt end) WHERE status = 'queued' and blocked = 0;--> statement-breakpoint
CREATE INDEX `tasks_awaiting` ON `tasks` (`project`,`priority`,case when dueAt is null then 9007199254740991 else dueAt end) WHERE awaitsVerifier = 1;--> statement-breakpoint
DROP INDEX `imports_source`;--> statement-breakpoint
DROP INDEX `imports_system`;--> statement-breakpoint
ALTER TABLE `imports` ADD `project` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `imports` ADD `listing` text;--> statement-breakpoint
ALTER TABLE `imports` ADD `rev` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX `imports_source` ON `imports` (`system`,`sourceId`,`project`);--> statement-breakpoint
CREATE INDEX `imports_system` ON `imports` (`system`,`project`);--> statement-breakpoint
ALTER TABLE `agents` ADD `effectTargets` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `agents` ADD `projects` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `agents` ADD `skills` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `board` ADD `skippedTaskIds` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `board` ADD `prunedThrough` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `board` ADD `prunedBefore` integer;--> statement-breakpoint
ALTER TABLE `board` ADD `prunings` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `upkeep` ADD `taskIdsAfter` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `webhook_look` ADD `seq` integer;--> statement-breakpoint
ALTER TABLE `webhook_look` ADD `gone` text;--> statement-breakpoint
ALTER TABLE `allocations` ADD `unseen` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `allocations` ADD `refusals` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `allocations` ADD `parkedUntil` integer;--> statement-breakpoint
CREATE INDEX `allocations_parked` ON `allocations` (`parkedUntil`) WHERE parkedUntil is not null;--> statement-breakpoint
CREATE INDEX `turns_message` ON `turns` (`messageId`);--> statement-breakpoint
CREATE INDEX `lookalikes_other` ON `lookalikes` (`otherId`);--> statement-breakpoint
CREATE INDEX `effects_allocation` ON `effects` (`allocationId`);