// Follows a check's command through the base: its package scripts, its make targets, and the scripts that those run.
import { posix } from "node:path";
import { isCode, isNamedAsCheck, isTest } from "../../../common/check-paths.ts";
import { asObject, type Files, readObject } from "./files.ts";
import { MAKEFILES, readRules } from "./makefile.ts";
import { type Invocation, invocations, onlyInspects } from "./shell.ts";

export interface Reach {
  /** Files that judge. Some may be missing on the base, where a new one would be picked up. */
  files: Set<string>;
  /** The names of the scripts that run, for each package.json, and of the targets, for each Makefile. */
  steps: Map<string, Set<string>>;
  /** The programs that are found by name. */
  programs: Set<string>;
}

/** `nested` is true inside a script file, which may well run the program under test. */
interface Place {
  cwd: string;
  nested: boolean;
}

const INTERPRETER = /^((ba|z|da)?sh|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|lua|bats|\.|source)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna)$/;
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];
const PRODUCT = /(^|\/)(src|lib|app|pkg|internal|cmd|bin)\//;
const TOOLS = /(^|\/)(scripts?|tools?|hack|ci)\//;
const ENDINGS = ["", ".js", ".mjs", ".cjs", ".ts", ".json", ".py", ".rb", "/index.js", "/__main__.py"];
const IMPORT = /["'`]([\w./-]+)["'`]|^\s*(?:from|import)\s+([\w.]+)/gm;

class Walk implements Reach {
  readonly files = new Set<string>();
  readonly steps = new Map<string, Set<string>>();
  readonly programs = new Set<string>();
  readonly #base: Files;

  constructor(base: Files) {
    this.#base = base;
  }

  async shell(script: string, place: Place, from = place.cwd): Promise<void> {
    let { cwd } = place;
    // `$(dirname "$0")/helper.sh` and the like name a file beside the script.
    for (const call of invocations(script.replace(/\$\(dirname [^)]*\)/g, "."))) {
      const [program = "", folder = "."] = call.words;
      if (program === "cd") cwd = posix.join(cwd, folder);
      else if (!onlyInspects(call)) await this.#call(call, { ...place, cwd }, from);
    }
  }

  #find(name: string, ...folders: string[]): string | undefined {
    const plain = name.replace(/^--?[\w-]+=|^\$\{?\w+\}?\//, "").replace(/::.*/, "");
    const paths = folders.flatMap((folder) => ENDINGS.map((ending) => posix.join(folder, plain + ending)));
    return paths.find((path) => this.#base.entries.has(path));
  }

  /** Returns false if the step was known already. */
  #note(file: string, step: string): boolean {
    const steps = this.steps.get(file) ?? new Set();
    this.steps.set(file, steps);
    return !steps.has(step) && !!steps.add(step);
  }

  async #call({ words, captured }: Invocation, place: Place, from: string): Promise<void> {
    const [program = "", ...args] = words;
    if (!program.includes("/") || program.includes("bin/")) this.programs.add(posix.basename(program));
    // As in `python -m mypy`, `cargo clippy` and `yarn tsc`.
    const tool = args[0] === "-m" ? args[1] : /^(cargo|yarn|pnpm)$/.test(program) ? args[0] : undefined;
    if (tool) this.programs.add(tool);
    if (/^g?make$/.test(program)) return this.#make(args, place.cwd);
    if (PACKAGE_MANAGER.test(program) || args[0] === "--run") await this.#scripts(args, place.cwd);
    const interpreted = INTERPRETER.test(posix.basename(program));
    if (interpreted && args[0] === "-c" && program.endsWith("sh")) return this.shell(args[1] ?? "", place, from);
    const files = words.map((word, at) => {
      const name = words[at - 1] === "-m" ? word.replaceAll(".", "/") : word;
      return at > 0 || word.includes("/") ? this.#find(name, place.cwd, from) : undefined;
    });
    const runs = interpreted ? files.findIndex((file, at) => at > 0 && file) : 0;
    for (const [at, file] of files.entries()) {
      if (!file) continue;
      const isOption = /^(--(config|import|require|rcfile|loader|test-reporter)|-[cr]$)/.test(`${words[at - 1]}`);
      const hasOperands = words.slice(at + 1).some((word) => !word.startsWith("-"));
      const isSubject =
        captured ||
        PRODUCT.test(file) ||
        /^(\.|source)$/.test(program) ||
        words.includes("--check") ||
        (place.nested && (hasOperands || isTest(from)));
      const judges =
        at === runs ? !isSubject || TOOLS.test(file) : isOption || /^--(config|import)=/.test(`${words[at]}`);
      if (judges || (isNamedAsCheck(file) && !PRODUCT.test(file))) await this.#file(file, place.cwd);
    }
  }

  async #file(path: string, cwd: string): Promise<void> {
    if (this.files.has(path)) return;
    this.files.add(path);
    const text = await this.#base.read(path);
    const folder = posix.dirname(path);
    if (/\.(ba)?sh$/.test(path) || /^#!.*\b(ba|z)?sh\b/.test(text))
      return this.shell(text, { cwd, nested: true }, `${folder}/`);
    if (!isCode(path)) return;
    for (const [, quoted, module] of text.matchAll(IMPORT)) {
      const name = quoted ?? (module as string).replaceAll(".", "/");
      const file = this.#find(name, folder, cwd);
      if (!file || PRODUCT.test(file)) continue;
      const isHelper = folder !== posix.normalize(cwd || ".") && file.startsWith(`${folder}/`);
      if (isHelper || isNamedAsCheck(file)) await this.#file(file, cwd);
    }
  }

  async #scripts(args: string[], cwd: string): Promise<void> {
    const everywhere = args.some((word) =>
      /^(-r|-w|-ws|--(workspaces?|recursive|filter|prefix)\b.*|workspaces?)$/.test(word),
    );
    const manifests = everywhere
      ? [...this.#base.entries.keys()].filter((path) => posix.basename(path) === "package.json")
      : [posix.join(cwd, "package.json")];
    const installs = args.length === 0 || /^(ci|i|install)$/.test(args[0] as string);
    const wanted = installs ? INSTALL_SCRIPTS : args.map((word) => (word === "t" ? "test" : word.replace(/^npm:/, "")));
    for (const manifest of manifests) {
      const scripts = asObject(readObject(await this.#base.read(manifest))?.scripts) ?? {};
      const matching = (word: string): string[] =>
        word.endsWith("*") ? Object.keys(scripts).filter((name) => name.startsWith(word.replace(/\*+$/, ""))) : [word];
      for (const name of wanted.flatMap(matching).flatMap((main) => [`pre${main}`, main, `post${main}`])) {
        const script = scripts[name];
        if (this.#note(manifest, name) && typeof script === "string")
          await this.shell(script, { cwd: posix.dirname(manifest), nested: false });
      }
    }
  }

  async #make(args: string[], from: string): Promise<void> {
    const after = (flag: string): string | undefined =>
      args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
    const cwd = posix.join(from, after("-C") ?? ".");
    const names = (after("-f") ? [after("-f") as string] : MAKEFILES).map((name) => posix.join(cwd, name));
    const makefile = names.find((path) => this.#base.entries.has(path)) ?? (names.at(-1) as string);
    const rules = readRules(await this.#base.read(makefile));
    // A file with the name of a target can make it look up to date.
    const shadows = [...rules.keys()].map((target) => posix.join(cwd, target));
    for (const path of [...names, ...shadows]) if (!this.#base.entries.has(path)) this.files.add(path);
    const goals = args.filter((word) => rules.has(word));
    const queue = goals.length > 0 ? goals : [...rules.keys()].filter((target) => !/^\.|%/.test(target)).slice(0, 1);
    for (const target of queue) {
      const rule = rules.get(target);
      if (!rule || !this.#note(makefile, target)) continue;
      queue.push(...rule.needs);
      for (const line of rule.recipe)
        await this.shell(line.replace(/^[@+-]+/, "").replaceAll("$$", "$"), { cwd, nested: false });
    }
  }
}

export async function followCommands(base: Files, commands: string[], prefix: string): Promise<Reach> {
  const walk = new Walk(base);
  for (const command of commands) await walk.shell(command, { cwd: posix.join(prefix, "."), nested: false });
  return walk;
}
