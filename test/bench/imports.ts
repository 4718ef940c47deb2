// How an import's cost grows: 5,000 records and then 50,000, in each format. `--board` also sends them to a local board.
import { planImport } from "../../client/importers/plan.ts";
import { parseBacklog } from "../../client/importers/read.ts";
import { place, send } from "../../client/importers/send.ts";
import { match } from "../../client/importers/sync/match.ts";
import { startBoard } from "../../client/local/server.ts";
import { createClient } from "../../client/sdk/index.ts";

const json = JSON.stringify;
const word = (n) => ((n * 2_654_435_761) % 2 ** 32).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const title = (n) => `Clean the ${word(n)} and the ${word(n + 1e6)}`;

const FILES = {
  beads: (all) =>
    all.map((n) => json({ id: `b-${n}`, title: title(n), status: "open", dependencies: [`b-${n - 1}`] })).join("\n"),
  taskmaster: (all) => json({ tasks: all.map((n) => ({ id: n, title: title(n), dependencies: [n - 1] })) }),
  github: (all) => json(all.map((n) => ({ number: n, title: title(n), body: `Requires #${n - 1}` }))),
  ralph: (all) => json({ userStories: all.map((n) => ({ id: `S-${n}`, title: title(n), passes: n % 2 === 0 })) }),
  trello: (all) =>
    json({ lists: [{ id: "l", name: "To do" }], cards: all.map((n) => ({ id: n, name: title(n), idList: "l" })) }),
  csv: (all) => `Id,Title,Status,Depends on\n${all.map((n) => `${n},${title(n)},Open,${n - 1}`).join("\n")}`,
  checklist: (all) => all.map((n) => `${n % 20 ? "" : `## Room ${n}\n`}- [ ] ${title(n)}`).join("\n"),
  "spec-kit": (all) => all.map((n) => `- [ ] T${n} ${n % 3 ? "[P] " : ""}${title(n)}`).join("\n"),
};

const planOf = (text) => planImport(parseBacklog(text, ""));

/** Each makes its input, and returns the work to time. */
const CASES = {
  ...Object.fromEntries(Object.entries(FILES).map(([name, write]) => [name, (all) => planOf.bind(null, write(all))])),
  "sync, every item reworded": (all) => {
    const known = planOf(FILES.checklist(all)).records.map(({ id, title, status }, taskId) => ({
      ...{ sourceId: id, taskId, title, status },
      listing: { title, status },
    }));
    return match.bind(null, planOf(FILES.checklist(all).replaceAll("Clean", "Wash")), known);
  },
};

async function sendToBoard(all) {
  const board = await startBoard();
  const admin = createClient({ url: board.url, token: board.adminToken });
  const start = performance.now();
  await send(admin, await place(admin, planOf(FILES.csv(all))));
  const ms = performance.now() - start;
  await board.stop();
  return ms;
}

/** The least of three, in processor time, which other programs disturb less than the clock. */
function measure(work) {
  const times = [1, 2, 3].map(() => {
    const start = process.threadCpuUsage();
    work();
    const { user, system } = process.threadCpuUsage(start);
    return (user + system) / 1_000;
  });
  return Math.min(...times);
}

const [few, many] = [5_000, 50_000].map((length) => Array.from({ length }, (_, index) => index + 1));
const report = (name, small, large) =>
  console.log(`${name}: ${small.toFixed(0)} ms, ${large.toFixed(0)} ms, ${(large / small).toFixed(1)} times`);
if (process.argv.includes("--board")) report("csv, to a board", await sendToBoard(few), await sendToBoard(many));
else for (const [name, prepare] of Object.entries(CASES)) report(name, measure(prepare(few)), measure(prepare(many)));
