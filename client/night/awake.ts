import { spawn } from "node:child_process";
import which from "which";

/** Each holds off sleep for as long as its `cat` runs, and that ends with this process, even after a SIGKILL. */
const INHIBITORS = [
  ["caffeinate", "-is", "cat"],
  [
    "systemd-inhibit",
    "--no-ask-password",
    "--what=sleep:idle:handle-lid-switch",
    "--who=Muster",
    "--why=Agents are at work",
    "cat",
  ],
];

/** Keeps the machine from sleeping until the returned function is called. `onFailure` hears if that cannot be done. */
export function keepAwake(onFailure: () => void): () => void {
  const [program, ...args] = INHIBITORS.find(([name = ""]) => which.sync(name, { nothrow: true })) ?? [];
  // A server or a container has neither, and does not sleep.
  if (!program) return () => {};
  // In its own process group, so that the first Ctrl-C does not end it before the work is put away.
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], detached: true });
  child
    .on("error", onFailure)
    .on("exit", onFailure)
    .stdin.on("error", () => {});
  return () => {
    child.off("exit", onFailure).stdin.end();
  };
}
