// Every command that is more than one operation. Each export adds its commands to the program, and all of them are
// loaded at every start, so a command imports what is heavy inside its action.

export { auditCommand } from "./audit.ts";
export { backupCommands } from "./backup.ts";
export { chainsCommand } from "./chains.ts";
export { deployCommand } from "./deploy.ts";
export { helpCommand } from "./help.ts";
export { hookCommands } from "./hooks.ts";
export { importCommand } from "./import.ts";
export { loginCommands } from "./login.ts";
export { openCommand } from "./open.ts";
export { reviewCommands } from "./review.ts";
export { runCommands } from "./run.ts";
export { serveCommand } from "./serve.ts";
export { upCommands } from "./up.ts";
export { watchCommand } from "./watch.ts";
export { whyCommand } from "./why.ts";
