import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import type { Role } from "../protocol/agents.ts";
import { build, each, first, mapQuery, type Query, run, select } from "./query.ts";
import { agents } from "./schema/board.ts";

export type AgentRow = typeof agents.$inferSelect;

export function agentByName(name: string): Query<AgentRow | undefined> {
  return first(select(build.select().from(agents).where(eq(agents.name, name))));
}

export function agentPage(filter: { role?: Role; after?: string }, limit: number): Query<AgentRow[]> {
  const where = and(gt(agents.name, filter.after ?? ""), filter.role && eq(agents.role, filter.role));
  return select(build.select().from(agents).where(where).orderBy(agents.name).limit(limit));
}

export function rolesOf(names: string[]): Query<Map<string, Role>> {
  if (names.length === 0) return { decode: () => new Map() };
  const named = sql`${agents.name} in (${each(names)})`;
  const rows = select(build.select({ name: agents.name, role: agents.role }).from(agents).where(named));
  return mapQuery(rows, (found) => new Map(found.map(({ name, role }) => [name, role])));
}

export function insertAgent(agent: AgentRow): SQL[] {
  return [run(build.insert(agents).values(agent))];
}

export function agentUnchanged({ name, rev }: AgentRow): SQL {
  return sql`(select rev from agents where name = ${name}) = ${rev}`;
}

/** Moves the agent's `rev`, which aborts any commit that it decided under its old standing. */
export function updateAgentRow(name: string, fields: Partial<AgentRow>): SQL {
  return run(
    build
      .update(agents)
      .set({ ...fields, rev: sql`rev + 1` })
      .where(eq(agents.name, name)),
  );
}

/** An expression for the JSON list of the projects that an agent is confined to. */
export function projectsOf(agent: SQL): SQL {
  return sql`(select g.projects from agents g where g.name = ${agent})`;
}

export function notesOf(agent: SQL): Query<string> {
  const rows = select(build.select({ notes: agents.notes }).from(agents).where(eq(agents.name, agent)));
  return mapQuery(rows, ([row]) => row?.notes ?? "");
}

export function storeNotes(name: string, notes: string): SQL {
  return run(build.update(agents).set({ notes }).where(eq(agents.name, name)));
}
