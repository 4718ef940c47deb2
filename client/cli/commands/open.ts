import type { Command } from "commander";
import { print, printJson, warn } from "../../common/terminal/print.ts";
import { defineCommand } from "../define.ts";

export function openCommand(program: Command): void {
  defineCommand(program, {
    usage: "open",
    summary: "Open the console, signed in through a one-time link.",
    examples: ["muster open", "muster open --print"],
  })
    .option("--print", "Print the link, and open no browser.")
    .option("--json", "Print the link and its expiry as JSON, and open no browser.")
    .action(async (options) => {
      const { requireConnection } = await import("../../common/connect.ts");
      const { openBrowser, signInLink } = await import("../../local/open-console.ts");
      const link = await signInLink(requireConnection());
      if (options.json) return printJson(link);
      print(link.url);
      const opened = !options.print && (await openBrowser(link.url));
      warn(`${opened ? "Opened in your browser. " : ""}The link works once, for two minutes.`);
    });
}
