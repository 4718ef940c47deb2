// Gives the globs, the templates and the import parsers long runs of each awkward token, and fails if one passes the
// cap and takes more than twice as long for each character as on a run an eighth as long.
//
//   node client/local/launcher/main.mjs test/bench/patterns.ts
import { parseBacklog } from "../../client/importers/read.ts";
import { withinScopes } from "../../worker/protocol/scope.ts";
import { factKeyFault, resolveFactKey, workerChoosesFact } from "../../worker/rules/facts.ts";
import { taskTerms } from "../../worker/rules/tasks/terms.ts";

const CHARS = 30_000;
const CAP_MS = 200;
const TOKENS = [..." \t1a.-_*#([{<`:,/&✅", "**/", "{a,a}", "*-", "a ", "1.", "(a", "[a](", "<!--", "{task}", "#1 "];

const parsing = (name, wrap) => (run) => parseBacklog(wrap(run), name);
const issue = (body) => JSON.stringify([{ number: 1, title: "A", state: "OPEN", url: "https://example.com/1", body }]);

const SUBJECTS = {
  glob: (run) => withinScopes([[`${run.slice(0, 498)}*b`]], run.slice(0, 4_000)),
  template: (run) => {
    const key = run.slice(0, 500);
    return [factKeyFault(key), workerChoosesFact(key), resolveFactKey(key, { id: 1, state: {} })];
  },
  wording: (run) => taskTerms({ title: run.slice(0, 500), outcome: run }),
  "checklist item": parsing("a.md", (run) => `- [ ] a${run}x\n`),
  "checklist number": parsing("a.md", (run) => `- [ ] ${run}x a\n- [ ] b (after ${run}x)\n`),
  "checklist heading": parsing("a.md", (run) => `## a${run}x\n- [ ] a\n`),
  "checklist detail": parsing("a.md", (run) => `- [ ] a\n  ${run}x\n  Depends on:${run}x\n`),
  "task file": parsing("task-1.md", (run) => `---\nid: task-1\ntitle: A\nstatus: To Do\n---\n## ${run}x\n${run}x\n`),
  "CSV heading": parsing("a.csv", (run) => `id,title,"a${run}x"\n1,A,b\n`),
  "CSV cell": parsing("a.csv", (run) => `id,title,status,labels,depends on\n1,A${`,"a${run}x"`.repeat(3)}\n`),
  "issue body": parsing("a.json", (run) => issue(`${run}x\nBlocked by ${run}x`)),
};

function cpuMs(work) {
  const began = process.cpuUsage();
  try {
    work();
  } catch (error) {
    if (error.constructor.name !== "UserError") throw error;
  }
  return process.cpuUsage(began).user / 1000;
}

for (const [name, subject] of Object.entries(SUBJECTS)) {
  const timeOf = (token, chars) => cpuMs(() => subject(token.repeat(chars / token.length)));
  const times = TOKENS.map((token) => ({ token, ms: timeOf(token, CHARS) }));
  const slow = times
    .filter(({ token, ms }) => ms > CAP_MS && ms > 16 * timeOf(token, CHARS / 8))
    .map(({ token }) => JSON.stringify(token));
  const worst = Math.max(...times.map(({ ms }) => ms));
  console.log(`${name}: at most ${worst.toFixed(0)} ms${slow.length > 0 ? `; past the cap: ${slow.join(" ")}` : ""}`);
  if (slow.length > 0) process.exitCode = 1;
}
