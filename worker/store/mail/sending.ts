import { type SQL, sql } from "drizzle-orm";
import { roleIn } from "../../rules/mail/addressing.ts";
import type { ChainState } from "../../rules/mail/brakes.ts";
import type { Addressee, MessageRow } from "../../rules/mail/model.ts";
import type { SendFacts, Sending } from "../../rules/mail/sending.ts";
import { TURN_MS } from "../../rules/mail/turns.ts";
import { unique } from "../../rules/values.ts";
import { projectsOf } from "../agents.ts";
import { asJson, commas, first, int, mapQuery, plainRows, type Query, raw, scalar } from "../query.ts";
import { lastAllocationOf } from "./inbox.ts";
import { LAST_MESSAGE_ID, messageById } from "./messages.ts";

/** The id of the message that this batch has inserted. */
export const SENT_ID = raw(LAST_MESSAGE_ID);

/** An expression for a column of the agent's open turn, or null. */
function ofOpenTurn(column: "id" | "messageId", agent: SQL, now: number): SQL {
  return sql`(select ${raw(column)} from turns where id = (select max(id) from turns where agent = ${agent})
    and openedAt > ${now - TURN_MS} and lastAllocationId = ${lastAllocationOf(agent)})`;
}

/** Agents that are confined to different projects cannot reach each other, and mail to a role about a task reaches only those who can see it. */
function addressees(sender: SQL, { to: address, taskId }: { to: string; taskId?: number }): Query<Addressee[]> {
  const role = roleIn(address);
  const named = role === undefined ? sql`name = ${address}` : sql`role = ${role}`;
  const theirs = raw("(select value from json_each(a.projects))");
  const shareProject = sql`${projectsOf(sender)} = '[]' or exists (select 1 from json_each(${projectsOf(sender)}) where value in ${theirs})`;
  const seesTask = sql`not exists (select 1 from tasks t where t.id = ${taskId ?? null} and coalesce(t.project, '') not in ${theirs})`;
  return plainRows(sql`select name, role from agents a where ${named} and status != 'revoked'
    and (a.projects = '[]' or ((${shareProject}) and ${role === undefined ? raw("1") : seesTask})) order by name`);
}

function chainState(causeId: SQL, agent: SQL): Query<ChainState | undefined> {
  const statement = sql`select c.held, coalesce(c.lastMessageId, m.id) as lastMessageId, coalesce(c.idleMessages, 1) as idleMessages,
      max(coalesce(c.releasedAfter, 0), (select max(progressAfter) from agents where name in (select value from json_each(c.members)
        union all select recipient from deliveries where messageId = m.id union all select m.sender union all select ${agent}))) as movedAfter
    from messages m left join chains c on c.id = coalesce(m.rootId, m.id) where m.id = ${causeId}`;
  return mapQuery(first(plainRows<ChainState>(statement)), (row) => row && { ...row, held: Boolean(row.held) });
}

type OccasionQueries = { [Name in keyof SendFacts]: Query<SendFacts[Name]> } & { turnId: Query<number | null> };

export function sendFacts(
  agent: SQL,
  letter: { to: string; replyTo?: number; taskId?: number },
  now: number,
): OccasionQueries {
  const causeId = sql`coalesce(${letter.replyTo ?? null}, ${ofOpenTurn("messageId", agent, now)})`;
  return {
    addressees: addressees(agent, letter),
    turnId: scalar(ofOpenTurn("id", agent, now)),
    cause: messageById(causeId),
    chain: chainState(causeId, agent),
    owedAskId:
      scalar(sql`(select d.messageId from deliveries d indexed by deliveries_owed cross join messages m on m.id = d.messageId
      where d.recipient = ${agent} and d.owesReply = 1 and d.postedAt is not null and d.readAt is not null and m.sender = ${letter.to}
      order by d.messageId limit 1)`),
  };
}

export function taskExists(id: number | undefined): Query<boolean> {
  return mapQuery(scalar(sql`exists (select 1 from tasks where id = ${id ?? null})`), Boolean);
}

function insertMessage({ message, deliveries }: Sending): SQL[] {
  const deepens = sql`${message.hop} > coalesce((select depth from chains where id = ${message.rootId}), 0)`;
  const rows = deliveries.map((row) => [row.name, row.wakes, row.counted, row.owesReply, row.postedAt]);
  return [
    sql`insert into messages (${raw(Object.keys(message).join(", "))}, deepens)
      values (${commas(Object.values(message).map((value) => sql`${value}`))}, ${deepens})`,
    sql`insert into deliveries (messageId, recipient, wakes, counted, owesReply, postedAt)
      select ${SENT_ID}, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 from json_each(${asJson(rows)})`,
    sql`insert into events (at, type, actor, taskId, data) select sentAt, 'message.sent', sender, taskId, json_object('messageId', id,
      'chainId', coalesce(rootId, id), 'to', address, 'kind', kind, 'held', json(iif(heldBy is null, 'false', 'true'))) from messages where id = ${SENT_ID}`,
  ];
}

/** It adds to the counts in place, so that many replies to one question do not conflict. */
function extendChain({ message, deliveries, chainHeld }: Sending, cause: MessageRow, { movedAfter }: ChainState): SQL {
  const members = unique([
    cause.sender,
    message.sender,
    ...[...cause.recipients, ...deliveries].map(({ name }) => name),
  ]);
  // An operator who joins in is watching, so the count starts again.
  const restarts = message.origin === "operator";
  return sql`insert into chains (id, depth, lastMessageId, idleMessages, releasedAfter, held, members)
    values (${message.rootId}, ${message.hop}, ${SENT_ID}, ${restarts || cause.id <= movedAfter ? 1 : 2}, 0, ${Number(chainHeld ?? false)}, ${asJson(members)})
    on conflict do update set depth = max(depth, excluded.depth), lastMessageId = excluded.lastMessageId, held = held or excluded.held,
      idleMessages = iif(${Number(restarts)} or lastMessageId <= ${movedAfter}, 0, idleMessages) + 1,
      members = (select json_group_array(value) from (select value from json_each(members) union select value from json_each(excluded.members)))`;
}

function countSends(turnId: number, { message, deliveries }: Sending): SQL {
  const path = `$.${message.kind}`;
  return sql`update turns set sent = json_set(sent, ${path}, coalesce(sent ->> ${path}, 0) + ${int(deliveries.length)}) where id = ${turnId}`;
}

export function sendingWrites(
  sending: Sending,
  { cause, chain, turnId }: SendFacts & { turnId: number | null },
): SQL[] {
  const { settles } = sending;
  return [
    ...insertMessage(sending),
    ...(cause && chain ? [extendChain(sending, cause, chain)] : []),
    ...(turnId === null ? [] : [countSends(turnId, sending)]),
    ...(settles
      ? [
          sql`update deliveries set owesReply = 0 where messageId = ${settles.askId} and owesReply = 1 and recipient = coalesce(${settles.by ?? null}, recipient)`,
        ]
      : []),
  ];
}

export function chainIsHeld(chainId: number, held: boolean): SQL {
  return sql`coalesce((select held from chains where id = ${chainId}), 0) = ${Number(held)}`;
}

export function idleMessagesWithin(chainId: number, cap: number): SQL {
  return sql`(select idleMessages from chains where id = ${chainId}) <= ${cap}`;
}
