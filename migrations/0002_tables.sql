ALTER TABLE `agents` ADD `skills` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `project` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `dueAt` integer;--> statement-breakpoint
ALTER TABLE `tasks` ADD `requires` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `protect` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `once` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `input` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `output` text;