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
ALTER TABLE `agents` ADD `skills` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `project` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `dueAt` integer;--> statement-breakpoint
ALTER TABLE `tasks` ADD `requires` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `protect` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `once` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `input` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `output` text;