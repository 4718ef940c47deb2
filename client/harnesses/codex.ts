import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { codexHome, codexSettings } from "./codex-home.ts";
import { CodexStream } from "./codex-stream.ts";
import { command } from "./command.ts";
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
const OWN_FILES: Pick<Harness, "writes" | "keeps"> = { writes: (env) => [codexHome(env)], keeps: codexSettings };
// A login shell may reset PATH, and lose `muster`.
const KEEP_PATH = ["-c", "allow_login_shell=false"];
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
    readOnly: settings.sandbox === "read-only",
    ...OWN_FILES,
    command: () => [...settings.program, "app-server", ...KEEP_PATH, ...settings.flags],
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

/** Runs a line that `codex app-server` cannot stand in for. It has the brakes, but takes no message and does not resume. */
function execAsWritten(words: string[], start: number): Harness | undefined {
  const args = words.slice(start);
  const { values, tokens } = parseArgs({ args, options: EXEC_FLAGS, strict: false, tokens: true });
  const verb = tokens.find((token) => token.kind === "positional" && ["exec", "e"].includes(token.value));
  if (!verb) return undefined;
  const ownSandbox = tokens.flatMap((token) =>
    token.kind === "option" && ["sandbox", "full-auto"].includes(token.name)
      ? [token.index, ...(token.inlineValue === false ? [token.index + 1] : [])]
      : [],
  );
  const line = ({ sandboxed }: RunRequest): string[] => {
    const added = [...KEEP_PATH, ...(values.json ? [] : ["--json"]), ...(sandboxed ? ["--sandbox", NO_SANDBOX] : [])];
    return args.flatMap((word, index) => {
      if (index === verb.index) return [word, ...added];
      return sandboxed && ownSandbox.includes(index) ? [] : word;
    });
  };
  return {
    ...command(words),
    ...OWN_FILES,
    unknown: false,
    readOnly: values.sandbox === "read-only",
    command: (request) => [...words.slice(0, start), ...line(request)],
  };
}

/** A `codex exec …` that the operator wrote out. Undefined for any other command. */
export function codexLine(words: string[]): Harness | undefined {
  const start = words.findIndex((word) => basename(word) === "codex") + 1;
  if (start === 0) return undefined;
  try {
    const settings = readExec(words.slice(start));
    if (settings) return harness(words, { ...settings, program: words.slice(0, start) });
  } catch {
    // It has a flag that would be lost.
  }
  return execAsWritten(words, start);
}
