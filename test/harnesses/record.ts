// Records what the real harnesses print against the scripted model, for the fast tests in test/unit/harnesses.
// Run it after changing a version in programs/package.json: node test/harnesses/record.ts
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openHarness } from "../../client/harnesses/choose.ts";
import { HarnessRun } from "../../client/harnesses/run.ts";
import { installHarnesses } from "../support/harness-programs.ts";
import { play, scriptedEnvironment, startScriptedModel, usageLimit } from "../support/scripted-model.ts";

const STREAMS = join(import.meta.dirname, "..", "unit", "harnesses", "streams");
/** Lists of the harness's own features, and what describes this machine. No adapter reads them. */
const LEFT_OUT =
  /^(tools|slash_commands|terminal_slash_commands|skills|agents|plugins|capabilities|availableCommands|configOptions|serverName|userAgent|installationId|messaging_socket_path|collaborationMode|uuid)$/;

const work = play({ run: "echo one" }, { run: "echo two; exit 3" }, { say: "All done." });
const limited = (request) => usageLimit(request, new Date("2100-01-04T12:00:00Z"));
const helper = { tool: "Agent", input: { description: "Help", prompt: "Help me.", subagent_type: "general-purpose" } };
const delegating = (request) =>
  (request.text.includes("Do the task.") ? play(helper) : play({ run: "echo part" }))(request);
const [claude, codex] = [{ kind: "claude" }, { kind: "codex" }];

/** A recording whose name ends in `-resumed` goes on with the conversation before it. */
const RECORDINGS = {
  "claude-work": [claude, work],
  "claude-resumed": [claude, work],
  "claude-subagent": [claude, delegating],
  "claude-turn-cap": [
    { ...claude, words: ["--max-turns", "1"] },
    play({ tool: "Write", input: { file_path: "/outside", content: "" } }),
  ],
  "claude-limit": [claude, limited],
  "codex-work": [codex, work],
  "codex-resumed": [codex, work],
  "codex-limit": [codex, limited],
  "codex-exec": [{ kind: "command", words: ["sh", "-c", "codex exec --json --sandbox workspace-write -"] }, work],
  "acp-work": [{ kind: "acp", words: ["opencode", "acp"] }, work],
};

installHarnesses();
mkdirSync(STREAMS, { recursive: true });
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "muster-record-")));
const cwd = join(scratch, "checkout");
execFileSync("git", ["init", "--quiet", cwd]);
const model = await startScriptedModel(play());
const env = scriptedEnvironment(model, join(scratch, "home"));
let conversation: string | undefined;
for (const [name, [choice, script]] of Object.entries(RECORDINGS)) {
  model.script = script;
  const harness = openHarness(choice);
  const lines = [];
  const converse = (request, wire) => {
    const real = harness.converse(request, wire);
    const read = (line) => {
      if (line) lines.push(JSON.stringify(JSON.parse(line), (key, value) => (LEFT_OUT.test(key) ? undefined : value)));
      real.read(line);
    };
    return { ...real, read };
  };
  const run = new HarnessRun(
    { ...harness, converse },
    {
      ...{ prompt: "Do the task.", cwd, env, log: join(scratch, "log"), lingerSeconds: 10 },
      resume: name.endsWith("-resumed") ? conversation : undefined,
      signal: new AbortController().signal,
      onEvent(event) {
        if (event.type === "started") conversation = event.conversation;
      },
    },
  );
  console.log(name, (await run.done).kind);
  const text = `${lines.join("\n")}\n`
    .replaceAll(scratch, "/scratch")
    .replaceAll(scratch.replaceAll("/", "-"), "-scratch");
  writeFileSync(join(STREAMS, `${name}.jsonl`), text);
}
await model.stop();
rmSync(scratch, { recursive: true, force: true });
