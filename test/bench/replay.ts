// Replays a repository's last commits as if each were a task's work, and reports what landing would make of them.
// Usage: node test/bench/replay.ts [REPOSITORY [CHECK [COUNT [REVISION]]]]
import { git } from "../../client/git/exec.ts";
import { classify } from "../../client/runner/verify/changes/classify.ts";

const [root = ".", check = "npm test", count = "30", revision = "HEAD"] = process.argv.slice(2);
const log = await git(root, ["log", "--no-merges", "--min-parents=1", `-${count}`, "--format=%h %s", revision]);
const totals = { "one run": 0, "a second run": 0, "a person": 0 };
for (const line of log.split("\n")) {
  const [commit] = line.split(" ");
  const terms = { commands: [check], prefix: "", protect: [], mayChange: [] };
  const trees = { base: `${commit}^`, work: `${commit}` };
  const { findings, original, onlyAddsTests, mayStopTests } = await classify(root, trees, terms);
  const needs = findings.length > 0 ? "a person" : original.size + mayStopTests.length > 0 ? "a second run" : "one run";
  totals[needs] += 1;
  const why = findings.map(({ path, what }) => `${path} ${what}`).join("; ");
  const kind = needs === "a second run" && onlyAddsTests ? " (only adds tests)" : "";
  console.log(`${needs.padEnd(12)} ${line.slice(0, 70)}${kind}${why && `\n${" ".repeat(15)}${why}`}`);
}
console.log(totals);
