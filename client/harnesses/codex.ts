import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { CodexStream } from "./codex-stream.ts";
import { words as optionalWords } from "./fields.ts";
import type { Conversation, Harness, RunRequest, Wire } from "./harness.ts";
import { JsonRpc } from "./json-rpc.ts";
import { failure } from "./limits.ts";

interface Settings {
  /** The words that start Codex. */
  program: string[];
  /** Flags of `codex app-server`. */
  flags: string[];
  model?: string;
  /** Absent to take it from Codex's own settings. */
  sandbox?: string;
  folder?: string;
  ephemeral?: boolean;
  /** Goes before the runner's prompt. */
  preamble?: string;
}

const NO_SANDBOX = "danger-full-access";
const SETTINGS = [
  "config.toml",
  "AGENTS.md",
  "AGENTS.override.md",
  "hooks.json",
  "packages/",
  "prompts/",
  "rules/",
  "skills/",
];

function configFolder({ CODEX_HOME, HOME = homedir() }: NodeJS.ProcessEnv): string {
  return CODEX_HOME || join(HOME, ".codex");
}
const opened = z.object({ thread: z.object({ id: z.string() }), model: optionalWords });

/** The flags of `codex exec` that have a meaning for `codex app-server`, or need none. */
const EXEC_FLAGS = {
  config: { type: "string", short: "c", multiple: true },
  enable: { type: "string", multiple: true },
  disable: { type: "string", multiple: true },
  model: { type: "string", short: "m" },
  sandbox: { type: "string", short: "s" },
  cd: { type: "string", short: "C" },
  "add-dir": { type: "string", multiple: true },
  "full-auto": { type: "boolean" },
  "dangerously-bypass-approvals-and-sandbox": { type: "boolean" },
  yolo: { type: "boolean" },
  ephemeral: { type: "boolean" },
  "skip-git-repo-check": { type: "boolean" },
  json: { type: "boolean" },
  color: { type: "string" },
} as const;

function converse(settings: Settings, request: RunRequest, wire: Wire): Conversation {
  const stream = new CodexStream(wire.emit);
  const rpc = new JsonRpc(wire, (method, params) => {
    if (method.endsWith("/requestApproval")) return { decision: "decline" };
    return stream.read(method, params);
  });
  const inputOf = (text: string): object[] => [{ type: "text", text }];
  const begin = async (): Promise<void> => {
    await rpc.request("initialize", { clientInfo: { name: "muster", version: "1" } });
    rpc.notify("initialized");
    const { model, ephemeral, folder = "." } = settings;
    const sandbox = request.sandboxed ? NO_SANDBOX : settings.sandbox;
    const terms = { cwd: resolve(request.cwd, folder), approvalPolicy: "never", sandbox, model };
    const reply = opened.parse(
      await (request.resume && !ephemeral
        ? rpc.request("thread/resume", { ...terms, threadId: request.resume, excludeTurns: true })
        : rpc.request("thread/start", { ...terms, ephemeral })),
    );
    stream.thread = { id: reply.thread.id, model: reply.model };
    const prompt = [settings.preamble, request.prompt].filter(Boolean).join("\n\n");
    await rpc.request("turn/start", { threadId: reply.thread.id, input: inputOf(prompt) });
  };
  begin().catch((error: Error) => wire.emit({ type: "ending", ending: failure(error.message) }));

  return {
    read: (line) => rpc.read(line),
    steer: (text) =>
      rpc
        .request("turn/steer", { threadId: stream.thread?.id, expectedTurnId: stream.turnId, input: inputOf(text) })
        .then(
          () => true,
          () => false,
        ),
    interrupt: () =>
      void rpc.request("turn/interrupt", { threadId: stream.thread?.id, turnId: stream.turnId }).catch(() => {}),
  };
}

/** `codex exec` says what it used only at its end, and takes no message meanwhile, so this drives `codex app-server`. */
function harness(words: string[], settings: Settings): Harness {
  return {
    name: "codex",
    words,
    speaksProtocol: true,
    writes: (env) => [configFolder(env)],
    keeps: (env) => SETTINGS.map((name) => join(configFolder(env), name)),
    // A login shell may reset PATH, and lose `muster`.
    command: () => [...settings.program, "app-server", "-c", "allow_login_shell=false", ...settings.flags],
    converse: (request, wire) => converse(settings, request, wire),
  };
}

/** Codex, allowed to run any command and to write only in its checkout. `more` are further flags of `codex app-server`. */
export function codex(model?: string, more: string[] = []): Harness {
  const flags = ["-c", "sandbox_workspace_write.network_access=true", ...more];
  return harness(["codex", ...more], { program: ["codex"], flags, model, sandbox: "workspace-write" });
}

function readExec(args: string[]): Omit<Settings, "program"> | undefined {
  const { values, positionals } = parseArgs({ args, options: EXEC_FLAGS, allowPositionals: true });
  const [verb, prompt = "-", ...rest] = positionals;
  if (!["exec", "e"].includes(verb ?? "") || rest.length > 0 || ["resume", "fork", "review"].includes(prompt))
    return undefined;
  const roots = values["add-dir"]?.map((folder) => resolve(folder));
  const config = [
    ...(values.config ?? []),
    ...(roots ? [`sandbox_workspace_write.writable_roots=${JSON.stringify(roots)}`] : []),
  ];
  const unconfined = values.yolo || values["dangerously-bypass-approvals-and-sandbox"];
  return {
    flags: [
      ...config.flatMap((setting) => ["-c", setting]),
      ...(["enable", "disable"] as const).flatMap((flag) => values[flag]?.flatMap((name) => [`--${flag}`, name]) ?? []),
    ],
    model: values.model,
    sandbox: unconfined ? NO_SANDBOX : (values.sandbox ?? (values["full-auto"] ? "workspace-write" : undefined)),
    folder: values.cd,
    ephemeral: values.ephemeral,
    preamble: prompt === "-" ? undefined : prompt,
  };
}

/** A `codex exec …` that the operator wrote out. Undefined for any other command, or if a flag would be lost. */
export function codexLine(words: string[]): Harness | undefined {
  const start = words.findIndex((word) => basename(word) === "codex") + 1;
  try {
    const settings = start > 0 ? readExec(words.slice(start)) : undefined;
    return settings && harness(words, { ...settings, program: words.slice(0, start) });
  } catch {
    return undefined;
  }
}
