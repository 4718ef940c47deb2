import { type SQL, sql } from "drizzle-orm";
import { ADMIN } from "../protocol/agents.ts";
import { DEFAULT_POLICY, type Policy } from "../protocol/policy.ts";
import type { BackupState } from "../rules/backup.ts";
import type { Actor } from "../rules/model.ts";
import type { Stop } from "../rules/projects/stops.ts";
import type { MutationWindow } from "../rules/work/mutations.ts";
import { BACKUP_STATE, TAKES_WRITES } from "./backup/state.ts";
import { APPLIED_MIGRATION } from "./migrations.ts";
import { STOPS } from "./projects/spend.ts";
import { first, mapQuery, type Query, raw, rowsOf } from "./query.ts";
import { agents } from "./schema/board.ts";

/** Who is calling: the admin, the bearer of a token, or the board itself. */
export type Credential = ({ kind: "admin" } | { kind: "token"; hash: string } | { kind: "board" }) & {
  /** The console's session that stands for the token, and which must not have ended. */
  sessionId?: string;
};

export type Caller = Actor & MutationWindow & { rev: number; createdAt: number };

export interface IdempotencyRecord {
  request: string;
  at: number;
  result: object;
}

/** What every operation needs to know. It is read in the same batch as the operation's own data. */
export interface Session {
  caller: Caller | undefined;
  policy: Policy;
  stops: Stop[];
  boardRev: number;
  /** The last event's `seq`. */
  head: number;
  unread: number;
  /** When the first lease lapses or verification must be judged. */
  dueAt: number | null;
  /** When the lease or the verification that ends last began. A clock that was far ahead shows here. */
  latestStart: number;
  idempotencyRecord: IdempotencyRecord | undefined;
  /** The last migration that the database has. */
  migration: string | null;
  backupState: BackupState;
}

/** Every request counts its caller's mail, so one that never reads it must not cost more and more. */
export const MAIL_COUNTED = 100;

export function unreadOf(agent: SQL): SQL {
  return sql`(select count(*) from (select 1 from deliveries indexed by deliveries_unread
    where recipient = ${agent} and wakes = 1 and postedAt is not null and readAt is null limit ${MAIL_COUNTED}))`;
}

export const HEAD = "(select coalesce(max(seq), 0) from events)";

export const DUE_AT = `(select min(at) from (select min(expiresAt) as at from allocations indexed by allocations_expiry where endedAt is null
  union all select min(judgeAt) from tasks where judgeAt is not null))`;

/** When the verification of the task `t` began. */
export const SUBMITTED_AT = "unixepoch(t.verification ->> 'submittedAt') * 1000";

const LATEST_START = `max(
  coalesce((select startedAt from allocations indexed by allocations_expiry where endedAt is null order by expiresAt desc limit 1), 0),
  coalesce((select ${SUBMITTED_AT} from tasks t indexed by tasks_judge where judgeAt is not null order by judgeAt desc limit 1), 0))`;

/** An expression for the caller's name, for reads made before the caller is known. */
export function callerName({ sessionId, ...credential }: Credential): SQL {
  if (sessionId !== undefined)
    return sql`(select ${callerName(credential)} from console_sessions where id = ${sessionId})`;
  if (credential.kind === "token") return sql`(select name from agents where tokenHash = ${credential.hash})`;
  return sql`${credential.kind === "admin" ? ADMIN : null}`;
}

export function onlyForKnown(credential: Credential, rows: SQL): SQL {
  return credential.kind === "board" ? rows : sql`select * from (${rows}) where ${callerName(credential)} is not null`;
}

const COLUMNS = `b.policy, b.rev as boardRev, ${HEAD} as head, ${DUE_AT} as dueAt, ${LATEST_START} as latestStart,
  ${APPLIED_MIGRATION} as migration, ${BACKUP_STATE} as backupState,
  a.name, a.rev, a.role, a.status, a.autoApprove, a.factPrefixes, a.effectTargets, a.skills, a.projects, ${STOPS} as stops, a.createdAt, a.windowStartedAt, a.windowMutations,
  r.request, r.at, r.result`;

type SessionRow = Caller &
  Omit<Session, "policy" | "stops" | "backupState"> & {
    policy: string;
    stops: string;
    backupState: string;
    request: string | null;
    at: number;
    result: string;
  };

export function session(credential: Credential, idempotencyKey: string | undefined): Query<Session> {
  const statement = sql`select ${raw(COLUMNS)}, ${unreadOf(raw("a.name"))} as unread
    from board b left join agents a on a.name = ${callerName(credential)}
    left join receipts r on r.agent = a.name and r.key = ${idempotencyKey ?? null}`;
  return mapQuery(first(rowsOf<SessionRow>(agents, statement)), (row) => {
    const {
      policy,
      stops,
      migration,
      backupState,
      boardRev,
      head,
      dueAt,
      latestStart,
      unread,
      request,
      at,
      result,
      ...caller
    } = row as SessionRow;
    return {
      caller: caller.name === null || caller.status === "revoked" ? undefined : caller,
      policy: { ...DEFAULT_POLICY, ...JSON.parse(policy) },
      ...{ boardRev, head, dueAt, latestStart, unread },
      migration,
      stops: JSON.parse(stops),
      backupState: JSON.parse(backupState),
      idempotencyRecord: request === null ? undefined : { request, at, result: JSON.parse(result) },
    };
  });
}

/** True while the policy and the caller's standing are as they were loaded, and the board takes writes. */
export function sessionUnchanged({ boardRev, caller }: Session): SQL {
  const board = sql`(select rev from board) = ${boardRev} and ${TAKES_WRITES}`;
  return caller ? sql`${board} and (select rev from agents where name = ${caller.name}) = ${caller.rev}` : board;
}
