import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { musterHome } from "../common/paths.ts";
import { UserError } from "../common/user-error.ts";

export interface Outcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs wrangler, or a stand-in for it, never through a shell, and in a folder where it finds no other project's settings. */
export class Wrangler {
  readonly #script: string;
  readonly #stdio: "inherit" | "ignore";
  /** Where later commands act. Those that read no config would otherwise choose for themselves. */
  account: string | undefined;

  constructor(script: string, { quiet = false } = {}) {
    this.#script = script;
    this.#stdio = quiet ? "ignore" : "inherit";
  }

  /** Runs a command that the user sees, and may have to answer. */
  async show(args: string[], env: Record<string, string> = {}): Promise<void> {
    const outcome = await this.#run(args, this.#stdio, env);
    if (!outcome.ok) throw failure(args, outcome);
  }

  ask(args: string[]): Promise<Outcome> {
    return this.#run(args, "pipe", {});
  }

  async json<Value>(args: string[]): Promise<Value> {
    return jsonOf(args, await this.ask(args));
  }

  #run(args: string[], stdio: "inherit" | "ignore" | "pipe", env: Record<string, string>): Promise<Outcome> {
    const cwd = join(musterHome(), "deployed");
    mkdirSync(cwd, { recursive: true, mode: 0o700 });
    const child = spawn(process.execPath, [this.#script, ...args], {
      cwd,
      env: {
        ...process.env,
        ...(this.account && { CLOUDFLARE_ACCOUNT_ID: this.account }),
        ...(stdio === "pipe" && { FORCE_COLOR: "0", WRANGLER_LOG: "log" }),
        ...env,
      },
      stdio: [stdio === "pipe" ? "ignore" : stdio, stdio, stdio],
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
      });
    }
    return new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code) => resolve({ ok: code === 0, ...output }));
    });
  }
}

export function failure(args: string[], { stdout, stderr }: Outcome): UserError {
  const command = args.filter((arg) => /^[a-z][\w-]*$/i.test(arg)).join(" ");
  const said = `${stderr}${stdout}`.trim();
  return new UserError(`\`wrangler ${command}\` failed. It is safe to run this again.${said && `\n${said}`}`);
}

/** The JSON that a command printed, after any notice such as the one about a proxy. */
export function jsonOf<Value>(args: string[], outcome: Outcome): Value {
  const text = /^[[{][\s\S]*[\]}]/m.exec(outcome.stdout)?.[0];
  if (!outcome.ok || !text) throw failure(args, outcome);
  return JSON.parse(text);
}
