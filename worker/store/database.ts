import { isSQLWrapper, SQL, StringChunk } from "drizzle-orm";
import { SQLiteSyncDialect } from "drizzle-orm/sqlite-core";
import { unique } from "../rules/values.ts";
import { classify } from "./failures.ts";
import type { Queries, Results, Row } from "./query.ts";

const dialect = new SQLiteSyncDialect();

/** A statement's text and parameters. Plain templates skip drizzle's compiler, which costs a tenth of a request's CPU. */
function compile(statement: SQL, params: unknown[]): string {
  let text = "";
  for (const chunk of statement.queryChunks) {
    if (chunk instanceof StringChunk) text += chunk.value.join("");
    else if (chunk instanceof SQL) text += compile(chunk, params);
    else if (isSQLWrapper(chunk)) {
      const built = dialect.sqlToQuery(chunk.getSQL());
      params.push(...built.params);
      text += built.sql;
    } else if (chunk !== undefined) {
      params.push(chunk);
      // SQLite compiles a statement anew for each value of a bare parameter that could change its plan, such as a limit.
      text += "+?";
    }
  }
  return text;
}

/** One request's way to D1. Each call is one atomic batch, and one round trip. */
export class Database {
  trips = 0;
  /** The database's size after the last batch. */
  sizeBytes = 0;
  readonly #d1: D1Database;

  constructor(d1: D1Database) {
    this.#d1 = d1;
  }

  /** Runs the writes, then the named reads. Reads that share a statement share its rows. */
  async batch<Set extends Queries>(writes: SQL[], reads: Set): Promise<Results<Set>> {
    const named = Object.entries(reads);
    const sent = unique(named.flatMap(([, query]) => query.sql ?? []));
    const statements = [...writes, ...sent].map((statement) => {
      const params: unknown[] = [];
      return this.#d1.prepare(compile(statement, params)).bind(...params);
    });
    this.trips += 1;
    const results = await this.#d1.batch<Row>(statements).catch((error: unknown) => {
      throw classify(error);
    });
    this.sizeBytes = results.at(-1)?.meta.size_after ?? this.sizeBytes;
    const answerTo = (statement?: SQL): Row[] =>
      (statement && results[writes.length + sent.indexOf(statement)]?.results) ?? [];
    return Object.fromEntries(named.map(([name, query]) => [name, query.decode(answerTo(query.sql))])) as Results<Set>;
  }
}
