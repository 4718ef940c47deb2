import { and, desc, eq, gt, isNull, lte, ne, notInArray, or, type SQL } from "drizzle-orm";
import { SESSIONS_PER_AGENT } from "../protocol/sign-in.ts";
import { build, type Query, run, select } from "./query.ts";
import { agents } from "./schema/board.ts";
import { consoleSessions as sessions } from "./schema/sessions.ts";

type SessionRow = typeof sessions.$inferSelect;

/** Adds a session, and drops those that have expired and the agent's oldest past its limit. */
export function beginSession(session: SessionRow): SQL[] {
  const own = eq(sessions.agent, session.agent);
  const latest = build
    .select({ id: sessions.id })
    .from(sessions)
    .where(own)
    .orderBy(desc(sessions.createdAt))
    .limit(SESSIONS_PER_AGENT - 1);
  const stale = or(lte(sessions.expiresAt, session.createdAt), and(own, notInArray(sessions.id, latest)));
  return [run(build.delete(sessions).where(stale)), run(build.insert(sessions).values(session).onConflictDoNothing())];
}

export function dropSession(id: string): SQL {
  return run(build.delete(sessions).where(eq(sessions.id, id)));
}

export function dropAllSessions(): SQL {
  return run(build.delete(sessions));
}

/** The sessions that still let somebody in, newest first. Rotating a token or revoking its agent ends them too. */
export function liveSessions(now: number): Query<Omit<SessionRow, "tokenHash">[]> {
  const { id, agent, browser, createdAt, expiresAt, tokenHash } = sessions;
  const current = or(isNull(tokenHash), eq(tokenHash, agents.tokenHash));
  return select(
    build
      .select({ id, agent, browser, createdAt, expiresAt })
      .from(sessions)
      .innerJoin(agents, eq(agents.name, agent))
      .where(and(gt(expiresAt, now), ne(agents.status, "revoked"), current))
      .orderBy(desc(createdAt)),
  );
}
