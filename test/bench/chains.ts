// npm run bench:chains [-- MESSAGES]: the rows that a week's chain-health report reads, beside those that the week holds.
import { startBoard } from "../../client/local/server.ts";
import { createClient } from "../../client/sdk/index.ts";
import { DAY_MS, sum, WEEK_MS } from "../../worker/rules/mail/chains/tally.ts";
import { HOUR_MS } from "../../worker/rules/work/mutations.ts";
import { Database } from "../../worker/store/database.ts";
import { insertRows } from "../../worker/store/query.ts";
import { chains, deliveries, messages, turns } from "../../worker/store/schema/mail.ts";
import { createApp } from "../../worker/transport/app.ts";
import { meter } from "../support/meter.ts";
import { chainTraffic } from "./chain-traffic.ts";

const MESSAGES = Number(process.argv[2] ?? 100_000);
if (!Number.isInteger(MESSAGES) || MESSAGES < 10_000) {
  console.error("Give a whole number of messages, of at least 10000.");
  process.exit(2);
}
const WEEKS = 4;
const START = Date.parse("2100-01-04T00:00:00Z");
const END = START + WEEKS * WEEK_MS;
// Just before midnight is the worst time to ask: a whole day is not stored yet.
const NOW = END - 1;

const sevenDaysUntil = (until) => [until - WEEK_MS, until];
const PERIODS = {
  "a past calendar week": [START + WEEK_MS, START + 2 * WEEK_MS],
  "this week, on Sunday night": [END - WEEK_MS, END],
  "seven days cut at noon": sevenDaysUntil(END - DAY_MS + 12 * HOUR_MS),
  // The indexes go by the hour, so a cut inside one is the costliest.
  "seven days cut at 12:30": sevenDaysUntil(END - DAY_MS + 12.5 * HOUR_MS),
};

/** The Worker's own code over the local D1, with the rows that D1 says it read added up. */
function metered(board) {
  const { db, take } = meter(board.db);
  const app = createApp({ db, now: () => NOW, bell: { ring: async () => {} }, defer: () => {} });
  const fetch = (url, init) => app.fetch(new Request(url, init), { MUSTER_ADMIN_TOKEN: board.adminToken }, {});
  return { take, admin: createClient({ url: board.url, token: board.adminToken, fetch, retries: 0 }) };
}

function held(traffic, [since, until]) {
  const during = (rows, timeOf) => rows.map(timeOf).filter((at) => at >= since && at < until).length;
  const counts = {
    messages: during(traffic.messages, ({ sentAt }) => sentAt),
    deliveries: during(traffic.deliveries, ({ postedAt }) => postedAt),
    turns: during(traffic.turns, ({ openedAt }) => openedAt),
    chains: during(traffic.chains, ({ id }) => traffic.messages[id - 1].sentAt),
  };
  return { ...counts, rows: sum(Object.values(counts), (count) => count) };
}

async function measure({ take, admin }, traffic) {
  const results = [];
  for (const [period, times] of Object.entries(PERIODS)) {
    const [since, until] = times.map((at) => new Date(at).toISOString());
    const week = held(traffic, times);
    // The first report raises any alarms, which happens once and is no part of a report's cost.
    await admin.chainHealth({ since, until });
    take();
    const report = await admin.chainHealth({ since, until });
    if (report.turns !== week.turns)
      throw new Error(`${period}: ${report.turns} turns were reported, not ${week.turns}.`);
    results.push({
      period,
      R: Number(report.r.toFixed(3)),
      messages: week.messages,
      "rows held": week.rows,
      "rows read": take().read,
    });
  }
  return results;
}

const board = await startBoard();
try {
  const traffic = chainTraffic(MESSAGES, START, END);
  for (const [name, table] of Object.entries({ messages, deliveries, turns, chains }))
    for (const statement of insertRows(table, traffic[name])) await new Database(board.db).batch([statement], {});
  const client = metered(board);
  console.log(
    `${MESSAGES} messages over ${WEEKS} weeks. Rows held are the week's messages, deliveries, turns and chains.`,
  );
  console.log("\nBefore any sweep has run, as just after a restore:");
  const unswept = await measure(client, traffic);
  console.table(unswept);

  for (let sweep = 0; sweep < WEEKS; sweep += 1) await client.admin.sweep();
  const swept = await measure(client, traffic);
  console.log("On a running board, whose sweep has stored the finished days:");
  console.table(swept);
  const results = [...unswept, ...swept];
  const over = results.filter((result) => result["rows read"] > result["rows held"]);
  console.log(`${over.length} of these ${results.length} reports read more rows than their week holds.`);
  process.exitCode = over.length === 0 ? 0 : 1;
} finally {
  await board.stop();
}
