import type { Command } from "commander";
import { DEFAULT_PORT } from "../../common/connection.ts";
import { wholeNumber } from "../../common/option-parsers.ts";
import { savedLogin } from "../../common/saved-login.ts";
import { warn } from "../../common/terminal/print.ts";
import { defineCommand } from "../define.ts";

export function serveCommand(program: Command): void {
  defineCommand(program, {
    usage: "serve",
    summary: "Serve a board on this machine.",
    examples: ["muster serve", "muster serve --port 9000 --data ~/boards/shop"],
  })
    .option("--port <n>", "The port on 127.0.0.1; 0 takes any free one.", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--data <dir>", "Where the board keeps its data.")
    .action(async (options) => {
      await (await import("../../local/serve.ts")).serve(options);
      const login = savedLogin();
      if (login) warn(`Commands go to ${login.url} until you run \`muster logout\` or set MUSTER_URL.`);
    });
}
