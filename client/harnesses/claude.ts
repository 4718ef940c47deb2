import { existsSync, globSync, lstatSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import * as z from "zod";
import { UserError } from "../common/user-error.ts";
import { sessionTotals } from "./claude-spend.ts";
import { ClaudeStream } from "./claude-stream.ts";
import { parseLine } from "./fields.ts";
import type { Conversation, Harness, RunRequest, Wire } from "./harness.ts";

const SETTINGS = [
  "settings.json",
  "CLAUDE.md",
  ...["agents", "commands", "hooks", "local", "plugins", "rules", "skills"].map((name) => `${name}/`),
];

function configFolder({ CLAUDE_CONFIG_DIR, HOME = homedir() }: NodeJS.ProcessEnv): string {
  return CLAUDE_CONFIG_DIR || join(HOME, ".claude");
}

const STREAMING = [
  ...["--output-format", "stream-json", "--input-format", "stream-json"],
  ...["--verbose", "--include-partial-messages"],
];
/** Flags that take no value, and flags that take every word up to the next flag. Any other takes one word. */
const SWITCH =
  /^(-p|-c|--(print|continue|verbose|bare|ide|chrome|fork-session|strict-mcp-config|(no|include|replay|disable|exclude)-.*|.*skip-permissions))$/;
const LIST = /^--((dis)?allowed(Tools|-tools)|tools|add-dir|mcp-config|betas|file)$/;
const CHOOSES_CONVERSATION = /^(-c|-r|--(continue|resume|session-id|no-session-persistence))(=|$)/;

/** A command may use the network. It may not write outside the checkout, nor ask to be let out. */
const SANDBOX = {
  enabled: true,
  failIfUnavailable: true,
  allowUnsandboxedCommands: false,
  network: { allowedDomains: ["*", "127.0.0.1", "localhost"], allowLocalBinding: true },
};

const NO_SANDBOX = ["--settings", JSON.stringify({ sandbox: { enabled: false } })];
const hasSettings = (flags: string[]): boolean => flags.some((flag) => /^--settings(=|$)/.test(flag));

/** On Linux its sandbox keeps an empty file at each of these during a command, and leaves them if it is killed. */
const PLACEHOLDERS = [
  ...[".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".ripgreprc"],
  ...[".gitconfig", ".gitmodules", ".idea", ".vscode", ".mcp.json"],
];

/** Returns the function that removes the placeholders which have appeared since. */
function watchPlaceholders(cwd: string): () => void {
  const absent = PLACEHOLDERS.map((name) => join(cwd, name)).filter((path) => !existsSync(path));
  return () => {
    const found = [...absent, ...globSync(join(".claude", "*"), { cwd }).map((path) => join(cwd, path))];
    for (const path of found) {
      const file = lstatSync(path, { throwIfNoEntry: false });
      if (file?.isFile() && file.size === 0 && (file.mode & 0o222) === 0) rmSync(path);
    }
  };
}

const controlReply = z.object({
  type: z.literal("control_response"),
  response: z.object({
    request_id: z.string(),
    response: z.object({ session: sessionTotals }).optional().catch(undefined),
  }),
});

function converse({ prompt, resume, cwd }: RunRequest, { emit, write }: Wire): Conversation {
  const stream = new ClaudeStream(emit);
  const removePlaceholders = watchPlaceholders(cwd);
  const send = (line: object): boolean => write(`${JSON.stringify(line)}\n`);
  const say = (content: string): boolean => send({ type: "user", message: { role: "user", content } });
  let requests = 0;
  const control = (subtype: string): boolean => {
    requests += 1;
    return send({ type: "control_request", request_id: `${subtype}-${requests}`, request: { subtype } });
  };

  // `get_usage` is experimental. Where it gets no answer, the messages are priced here.
  const usage = { answered: true, asked: false, stale: false };
  const askUsage = (): void => {
    usage.stale = usage.asked;
    usage.asked ||= usage.answered && control("get_usage");
    if (!usage.asked) stream.spend.estimate();
  };
  // A resumed conversation's totals include its earlier runs, so they are read before the model adds to them.
  let waiting = resume === undefined ? undefined : [prompt];
  if (waiting) askUsage();
  else say(prompt);

  const takeUsage = (totals: z.infer<typeof sessionTotals> | undefined): void => {
    Object.assign(usage, { answered: totals !== undefined, asked: false });
    if (totals && waiting) stream.spend.before = totals;
    else if (totals) stream.spend.report(totals);
    if (waiting) say(waiting.join("\n\n"));
    waiting = undefined;
    if (usage.stale || !totals) askUsage();
  };

  return {
    read(text) {
      const value = parseLine(text);
      const line = stream.read(value);
      // A subagent's turn has no stream events: its cost is known by the time of its tool's result, or of its end.
      const turnEnded = line?.type === "stream_event" && line.event.type === "message_stop";
      if (turnEnded || line?.type === "user" || (line?.type === "system" && line.subtype === "task_notification"))
        askUsage();
      const reply = line ? undefined : controlReply.safeParse(value).data?.response;
      if (reply?.request_id.startsWith("get_usage")) takeUsage(reply.response?.session);
    },
    steer: async (text) => (waiting ? waiting.push(text) > 0 : say(text)),
    interrupt() {
      stream.subagents = 0;
      control("interrupt");
    },
    finish() {
      stream.spend.estimate();
      removePlaceholders();
    },
  };
}

function harness(words: string[], flags: (request: RunRequest) => string[]): Harness {
  return {
    name: "claude",
    words,
    speaksProtocol: true,
    writes: (env) => [configFolder(env)],
    keeps: (env) => SETTINGS.map((name) => join(configFolder(env), name)),
    command: (request) => [...flags(request), ...STREAMING, ...(request.resume ? ["--resume", request.resume] : [])],
    converse,
  };
}

/** Claude Code, allowed to run any command and to write only in its checkout. `more` are further flags. */
export function claude(model?: string, more: string[] = []): Harness {
  if (hasSettings(more))
    throw new UserError("--settings would replace those that confine Claude Code. Put yours in .claude/settings.json.");
  return harness(["claude", ...more], ({ sandboxed }) => [
    ...["claude", "-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash,WebFetch,WebSearch,mcp__muster"],
    ...(sandboxed ? NO_SANDBOX : ["--settings", JSON.stringify({ sandbox: SANDBOX })]),
    ...(model ? ["--model", model] : []),
    ...more,
  ]);
}

/** Parts the flags from a prompt among them, which Claude Code ignores when its input is a stream. */
function readArguments(args: string[]): { flags: string[]; prompts: string[] } {
  const groups: string[][] = [];
  const prompts: string[] = [];
  for (const word of args) {
    const group = groups.at(-1) ?? [];
    const [flag = "-p"] = group;
    if (word.startsWith("-") && !/^\S*\s/.test(word.split("=")[0] ?? "")) groups.push([word]);
    else if (LIST.test(flag) || (group.length === 1 && !SWITCH.test(flag) && !flag.includes("="))) group.push(word);
    else prompts.push(word);
  }
  const isOurs = ([flag = ""]: string[]): boolean => flag === "--" || STREAMING.includes(flag.split("=")[0] ?? "");
  return { flags: groups.filter((group) => !isOurs(group)).flat(), prompts };
}

/** A `claude -p …` that the operator wrote out, perhaps after `env` or `nice`. Only its input and output are changed. */
export function claudeLine(words: string[]): Harness | undefined {
  const start = words.findIndex((word) => basename(word) === "claude") + 1;
  const { flags, prompts } = readArguments(words.slice(start));
  if (start === 0 || !(flags.includes("-p") || flags.includes("--print"))) return undefined;
  const base = harness(words, ({ sandboxed }) => [
    ...words.slice(0, start),
    ...flags,
    ...(sandboxed && !hasSettings(flags) ? NO_SANDBOX : []),
  ]);
  const mayResume = !flags.some((flag) => CHOOSES_CONVERSATION.test(flag));
  const continues = flags.some((flag) => /^(-c|-r|--continue|--resume)(=|$)/.test(flag));
  return {
    ...base,
    command: (request) => base.command(mayResume ? request : { ...request, resume: undefined }),
    converse: (request, wire) =>
      converse(
        { ...request, resume: continues ? "" : request.resume, prompt: [...prompts, request.prompt].join("\n\n") },
        wire,
      ),
  };
}
