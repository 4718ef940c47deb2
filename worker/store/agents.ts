import type { SQL } from "drizzle-orm";
import { sql } from "drizzle-orm";
import type { Role } from "../protocol/agents.ts";
import type { Query } from "./query.ts";
import {
  about,
  allOf,
  assignments,
  commas,
  each,
  first,
  insertRows,
  mapQuery,
  plainRows,
  rowsOf,
  scalar,
} from "./query.ts";
import { agents } from "./schema/board.ts";

export type AgentRow = typeof agents.$inferSelect;

export function agentByName(name: string): Query<AgentRow | undefined> {
  return first(rowsOf(agents, sql`select * from agents where name = ${name}`));
}

export function agentPage(filter: { role?: Role; after?: string }, limit: number): Query<AgentRow[]> {
  const where = allOf(sql`name > ${filter.after ?? ""}`, filter.role && sql`role = ${filter.role}`);
  return rowsOf(agents, sql`select * from agents where ${where} order by name limit ${limit}`);
}

export function rolesOf(names: string[]): Query<Map<string, Role>> {
  const rows = plainRows<AgentRow>(sql`select name, role from agents where name in (${each(names)})`);
  return mapQuery(about(names, rows), (found) => new Map(found.map(({ name, role }) => [name, role])));
}

export function insertAgent(agent: AgentRow): SQL[] {
  return insertRows(agents, [agent]);
}

export function agentUnchanged({ name, rev }: AgentRow): SQL {
  return sql`(select rev from agents where name = ${name}) = ${rev}`;
}

/** Moves the agent's `rev`, which aborts any commit that it decided under its old standing. */
export function updateAgentRow(name: string, fields: Partial<AgentRow>): SQL {
  return sql`update agents set rev = rev + 1, ${commas(assignments(agents, fields))} where name = ${name}`;
}

export function notesOf(agent: SQL): Query<string> {
  return scalar(sql`(select notes from agents where name = ${agent})`);
}

export function storeNotes(name: string, notes: string): SQL {
  return sql`update agents set notes = ${notes} where name = ${name}`;
}
