import { abortAllDurableObjects, applyD1Migrations, reset, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";

/** Past this size it is quicker to begin again than to delete rows. */
const SMALL_BYTES = 2_000_000;
const SCHEMA = "select group_concat(sql, ';') as schema from sqlite_master where substr(name, 1, 4) != '_cf_'";
const TABLES = `select name from sqlite_master where type = 'table' and substr(name, 1, 4) != '_cf_' and name not like 'search%'
  order by name = 'sqlite_sequence'`;
const SEARCH_TABLES = ["search_index", "search_sample"];

/** The schema and the rows that the migrations leave. */
let migrated;

const batch = (statements) => env.DB.batch(statements.map((sql) => env.DB.prepare(sql)));

async function migrate() {
  await reset();
  await applyD1Migrations(env.DB, env.MIGRATIONS);
  if (migrated) return;
  const [[{ schema }], tables] = (await batch([SCHEMA, TABLES])).map(({ results }) => results);
  const rows = await batch(tables.map(({ name }) => `select * from ${name}`));
  migrated = { schema, seeds: new Map(tables.map(({ name }, index) => [name, rows[index].results])) };
}

function refill(table) {
  const seeds = migrated.seeds.get(table);
  const forget = env.DB.prepare(`delete from ${table}`);
  if (seeds.length === 0) return [forget];
  const values = Object.keys(seeds[0]).map((column) => `value ->> '${column}'`);
  return [
    forget,
    env.DB.prepare(`insert into ${table} select ${values} from json_each(?)`).bind(JSON.stringify(seeds)),
  ];
}

/** Leaves D1 and the doorbell as on a new board. It migrates again only after a test that changed the schema. */
export async function emptyStorage() {
  if (!migrated) return migrate();
  const { results, meta } = await env.DB.prepare(SCHEMA).all();
  if (results[0].schema !== migrated.schema || meta.size_after > SMALL_BYTES) return migrate();

  const tables = [...migrated.seeds.keys()];
  const hasRows = await env.DB.prepare(
    `select ${tables.map((name) => `exists (select 1 from ${name}) as ${name}`)}`,
  ).first();
  await env.DB.batch([
    env.DB.prepare("pragma defer_foreign_keys = on"),
    ...SEARCH_TABLES.map((name) => env.DB.prepare(`insert into ${name} (${name}) values ('delete-all')`)),
    ...tables.filter((name) => hasRows[name] || migrated.seeds.get(name).length > 0).flatMap(refill),
  ]);
  await runInDurableObject(env.DOORBELL.getByName("board"), async (_, { storage }) => {
    await storage.deleteAlarm();
    await storage.deleteAll();
  });
  await abortAllDurableObjects();
}
