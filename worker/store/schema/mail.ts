import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Alarm } from "../../protocol/chains.ts";
import type { Message, MessageKind } from "../../protocol/mail.ts";
import type { Tally } from "../../rules/mail/chains/tally.ts";
import { HOUR_MS } from "../../rules/work/mutations.ts";
import { flag, jsonOf, whole } from "./columns.ts";

/** An expression for the hour of a time, as the indexes behind the chain-health report have it. */
export const hourOf = (column: string): string => `${column} / ${HOUR_MS}`;

export const messages = sqliteTable(
  "messages",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    /** Null for a root, whose own id names its chain. */
    rootId: integer(),
    causeId: integer(),
    replyTo: integer(),
    hop: whole(),
    /** Hops since anyone in the chain made progress. */
    idleHops: whole(),
    /** It was the first of its chain to reach this hop. */
    deepens: flag(),
    sender: text().notNull(),
    origin: text().$type<Message["origin"]>().notNull(),
    address: text().notNull(),
    kind: text().$type<MessageKind>().notNull(),
    taskId: integer(),
    sentAt: whole(),
    heldBy: text().$type<NonNullable<Message["heldBy"]>>(),
    droppedAt: integer(),
    body: text().notNull(),
  },
  (t) => [
    index("messages_chain").on(t.rootId).where(sql`rootId is not null`),
    index("messages_sender").on(t.sender).where(sql`origin != 'board'`),
    index("messages_task").on(t.taskId).where(sql`taskId is not null`),
    index("messages_held").on(t.id).where(sql`heldBy is not null`),
    index("messages_deepening")
      .on(sql.raw(hourOf("sentAt")), t.hop)
      .where(sql`deepens = 1`),
    check("messages_held_or_dropped", sql`heldBy is null or droppedAt is null`),
  ],
);

/** One message on its way to one recipient. */
export const deliveries = sqliteTable(
  "deliveries",
  {
    messageId: whole().references(() => messages.id),
    recipient: text().notNull(),
    wakes: flag(),
    /** It passes between two agents and wakes, so the chain-health report counts it. */
    counted: flag(),
    owesReply: flag(),
    /** When it reached the inbox. Null while it is held, and for ever if it is dropped. */
    postedAt: integer(),
    readAt: integer(),
    /** The event of its first reading. This orders an inbox, since released mail is older than what came before it. */
    readSeq: integer(),
    handledAt: integer(),
  },
  (t) => [
    primaryKey({ columns: [t.messageId, t.recipient] }),
    index("deliveries_recipient").on(t.recipient, t.messageId),
    index("deliveries_open")
      .on(t.recipient, t.readSeq, t.messageId)
      .where(sql`postedAt is not null and handledAt is null`),
    index("deliveries_unread").on(t.recipient).where(sql`wakes = 1 and postedAt is not null and readAt is null`),
    index("deliveries_owed").on(t.recipient, t.messageId).where(sql`owesReply = 1 and postedAt is not null`),
    index("deliveries_counted")
      .on(sql.raw(hourOf("postedAt")))
      .where(sql`counted = 1 and postedAt is not null`),
  ],
);

export const turns = sqliteTable(
  "turns",
  {
    id: integer().primaryKey(),
    agent: text().notNull(),
    messageId: whole().references(() => messages.id),
    chainId: whole(),
    sender: text().notNull(),
    kind: text().$type<MessageKind>().notNull(),
    counted: flag(),
    busy: flag(),
    openedAt: whole(),
    /** The agent's latest allocation at the time. A later one ends the turn, at no cost to the claim. */
    lastAllocationId: whole(),
    sent: jsonOf<Partial<Record<MessageKind, number>>>().notNull(),
  },
  (t) => [
    index("turns_agent").on(t.agent),
    index("turns_message").on(t.messageId),
    index("turns_counted")
      .on(sql.raw(hourOf("openedAt")), t.kind, t.busy, t.sender, t.agent)
      .where(sql`counted = 1`),
  ],
);

/** What the brakes know of a chain. A root that sets nothing off has no row. */
export const chains = sqliteTable("chains", {
  id: integer()
    .primaryKey()
    .references(() => messages.id),
  depth: whole(),
  lastMessageId: whole(),
  idleMessages: whole(),
  /** The last message id there was when an operator released it. */
  releasedAfter: whole(),
  held: flag(),
  members: jsonOf<string[]>().notNull(),
});

export const alarms = sqliteTable(
  "alarms",
  {
    id: integer().primaryKey(),
    /** Names what it is about, so that it is raised once. */
    key: text().notNull(),
    kind: text().$type<Alarm["kind"]>().notNull(),
    level: text().$type<Alarm["level"]>().notNull(),
    raisedAt: whole(),
    closedAt: integer(),
    chainIds: jsonOf<number[]>().notNull(),
    title: text().notNull(),
    detail: text().notNull(),
  },
  (t) => [
    uniqueIndex("alarms_key").on(t.key),
    index("alarms_raised").on(t.level, t.raisedAt),
    index("alarms_open").on(t.id).where(sql`level = 'alarm' and closedAt is null`),
  ],
);

/** The counts of each finished day that had mail, so that a report need not read its messages again. */
export const mailDays = sqliteTable("mail_days", {
  start: integer().primaryKey(),
  tally: jsonOf<Tally>().notNull(),
});

/** One row, made by the first review of the chains. */
export const mailReview = sqliteTable("mail_review", {
  id: integer().primaryKey(),
  reviewedAt: whole(),
  /** `mail_days` is complete up to this time. */
  talliedUntil: whole(),
});
