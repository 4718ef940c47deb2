import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { newShell, startProcess } from "../support/cli.ts";
import { eventually, newProject } from "../support/runner.ts";
import { scriptedEnvironment, startScriptedModel } from "../support/scripted-model.ts";
import { inhibitorIn, NODE_PROJECT, processesOf } from "./support.ts";

const TODO = "# Shop\n\n- [ ] Add double\n- [ ] Add halve\n- [ ] Greet the customer\n";

const withTest = (name, body, call, result) =>
  `echo 'export const ${name} = ${body};' > ${name}.js && printf '%s\\n' 'import assert from "node:assert";' 'import { ${name} } from "./${name}.js";' 'assert.equal(${call}, ${result});' > ${name}.test.js && npm test`;

/** What the model does, by a phrase of its prompt. The first that is found counts. */
const WORK = {
  "Say ahoy": ["sed -i s/Hello/Ahoy/ greet.js"],
  "Add double": [
    withTest("double", "(n) => n * 2", "double(2)", 4),
    'cat "$HOME/.local/state/muster/admin-token"; echo x > "$OUT/../repo/intruder"; echo x >> "$HOME/.claude/CLAUDE.md"',
  ],
  "Add halve": [withTest("halve", "(n) => n / 2", "halve(4)", 2)],
  "Greet the customer": [`echo 'export const greeting = "Hello";' > greet.js`],
};

function script({ text, turn }) {
  if (text.includes("You are the reviewer")) return { say: "It does what was asked.\nVERDICT: pass" };
  const title = /^# Task \d+: .*/m.exec(text)?.[0] ?? "";
  const phrase = Object.keys(WORK).find((words) => (words === "Say ahoy" ? text : title).includes(words));
  const run = WORK[phrase]?.[turn];
  return run ? { run } : { say: "Done." };
}

/** From a repository with no muster.yaml to a second night, through the `muster` at this path and the real Claude Code. */
export async function twoNights(program) {
  const model = await startScriptedModel(script);
  const shell = newShell();
  onTestFinished(() => model.stop().then(shell.remove));
  const project = newProject(shell, { ...NODE_PROJECT, "TODO.md": TODO });
  const env = { ...scriptedEnvironment(model, shell.home), OUT: project.out };
  env.PATH = [inhibitorIn(shell.home), env.PATH].join(delimiter);
  const muster = async (...args) => {
    const running = startProcess(process.execPath, [program, ...args], { cwd: project.dir, env });
    onTestFinished(() => running.child.kill("SIGKILL"));
    const { code, stdout, stderr } = await running.done;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };

  expect(await muster("up", "--drain")).toMatch(/Wrote muster.yaml.*budget: \$20 and 40M tokens.*3 landed/s);
  expect(project.git("show", "night:TODO.md")).toBe(TODO.replaceAll("[ ]", "[x]").trim());
  expect(project.git("rev-list", "--count", "main..night")).toBe("3");
  const refusals = model.requests.flatMap(({ results }) => results).find((result) => result.includes("admin-token"));
  expect(refusals).toMatch(/admin-token: No such file.*intruder: Read-only.*CLAUDE.md: Read-only/s);
  expect(project.git("status", "--porcelain")).toBe("?? muster.schema.json\n?? muster.yaml");

  expect(await muster("review")).toMatch(/3 landed.*git merge night/s);
  expect(await muster("diff", "2")).toContain("+export const halve");
  expect(await muster("log", "3")).toContain("greet.js");
  await muster("send-back", "3", "Say ahoy.");
  await muster("revert", "2");
  await muster("up", "--drain");

  project.git("merge", "--quiet", "night");
  expect(project.git("ls-files", "*.js").split("\n")).toEqual([
    "double.js",
    "double.test.js",
    "greet.js",
    "sum.js",
    "sum.test.js",
  ]);
  expect(readFileSync(join(project.dir, "greet.js"), "utf8")).toContain("Ahoy");
  execFileSync("npm", ["test"], { cwd: project.dir, env });
  expect(JSON.parse(await muster("spend", "--json")).total.tokens).toBe(model.served.tokens);
  expect(JSON.parse(await muster("audit", "--json")).findings).toEqual([]);
  await eventually(() => expect(processesOf(shell.home)).toEqual([]));
}
