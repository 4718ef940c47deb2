import { eq, inArray, type SQL, sql } from "drizzle-orm";
import { heldKey } from "../../rules/mail/brakes.ts";
import { build, first, plainRows, type Query, raw, run } from "../query.ts";
import { chains, deliveries, messages } from "../schema/mail.ts";
import { LAST_MESSAGE_ID } from "./messages.ts";

function heldIn(chainId: number): SQL {
  return sql`select id from messages where (id = ${chainId} or rootId = ${chainId}) and +heldBy is not null`;
}

const HELD_BY_POLICY = raw(
  "select id from messages indexed by messages_held where heldBy is not null and heldBy = 'policy'",
);

/** How many of a chain's messages are held. Nothing, if there is no such chain. */
export function heldMail(chainId: number): Query<{ count: number } | undefined> {
  return first(
    plainRows(
      sql`select (select count(*) from (${heldIn(chainId)})) as count from messages where id = ${chainId} and rootId is null`,
    ),
  );
}

export function stillHolds(chainId: number, count: number): SQL {
  return sql`(select count(*) from (${heldIn(chainId)})) = ${count}`;
}

function post(ids: SQL, now: number): SQL[] {
  return [
    run(
      build
        .update(deliveries)
        .set({ postedAt: now })
        .where(inArray(deliveries.messageId, sql`(${ids})`)),
    ),
    run(
      build
        .update(messages)
        .set({ heldBy: null })
        .where(inArray(messages.id, sql`(${ids})`)),
    ),
  ];
}

function closeHeldAlarm(chainId: number, now: number): SQL {
  const prefix = heldKey(chainId);
  return sql`update alarms set closedAt = ${now} where key > ${prefix} and key < ${`${prefix}~`} and +closedAt is null`;
}

export function releaseChain(chainId: number, now: number): SQL[] {
  return [
    ...post(heldIn(chainId), now),
    run(
      build
        .update(chains)
        .set({ held: false, releasedAfter: raw(LAST_MESSAGE_ID) })
        .where(eq(chains.id, chainId)),
    ),
    closeHeldAlarm(chainId, now),
  ];
}

/** The chain keeps its counts, so if it goes on as before it is held and raised again. */
export function dropChain(chainId: number, now: number): SQL[] {
  const held = sql`(${heldIn(chainId)})`;
  return [
    run(build.update(deliveries).set({ owesReply: false }).where(inArray(deliveries.messageId, held))),
    run(build.update(messages).set({ heldBy: null, droppedAt: now }).where(inArray(messages.id, held))),
    run(build.update(chains).set({ held: false }).where(eq(chains.id, chainId))),
    closeHeldAlarm(chainId, now),
  ];
}

/** Delivers what was held only because `mailDelivery` was off. */
export function resumeDelivery(now: number): SQL[] {
  return post(HELD_BY_POLICY, now);
}
