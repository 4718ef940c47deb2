import { Command } from "commander";
import { reportFailure } from "../common/failures.ts";
import { wholeNumber } from "../common/option-parsers.ts";
import { runDemo } from "./demo.ts";

await new Command("npm run demo --")
  .description("Run scripted agents on a throwaway board, on a small sample or on your backlog.")
  .argument("[path]", "Anything that `muster import` reads.")
  .option("--workers <n>", "4 on the sample, 16 on a backlog.", wholeNumber(1, 200))
  .option("--verifiers <n>", "How many verifiers.", wholeNumber(1, 200), 2)
  .option("--pace <ms>", "How long a step takes: 150 on the sample, 0 on a backlog.", wholeNumber(0, 10_000))
  .option("--open", "Open the console, and keep the board running until Ctrl-C.")
  .action(runDemo)
  .exitOverride()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = reportFailure(error);
  });
