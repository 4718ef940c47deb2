import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { MUSTER, startCli, startProcess } from "../support/cli.ts";
import { pages } from "./pages.ts";

// An example is a `js`, `ts` or `sh` block, followed by a `text output` block with what it prints.
const EXAMPLE = /^```(js|ts|sh)\n((?:(?!```).*\n)*)```\n\n```text output\n((?:(?!```).*\n)*)```/gm;
const RUN = {
  js: [process.execPath, "--input-type=module", "--eval"],
  ts: [process.execPath, "--input-type=module-typescript", "--eval"],
  sh: ["bash", "-eo", "pipefail", "-c"],
};

const examplesOf = (page) => [...readFileSync(page, "utf8").matchAll(EXAMPLE)];
const withExamples = pages.filter((page) => examplesOf(page).length > 0);

test("the core pages have examples", () => {
  expect(withExamples).toEqual(
    expect.arrayContaining(
      ["concepts/tasks", "concepts/checks", "reference/api", "guides/sdk"].map((name) => `docs/${name}.md`),
    ),
  );
});

test.each(withExamples)("the examples in %s print what it says", async (page) => {
  const cli = await startCli();
  onTestFinished(cli.stop);
  const bin = join(cli.home, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  const zod = dirname(createRequire(import.meta.url).resolve("zod/package.json"));
  for (const [name, path] of Object.entries({ "muster-board": packageRoot(), "muster-client": packageRoot(), zod }))
    symlinkSync(path, join(cli.home, "node_modules", name));
  writeFileSync(join(bin, "muster"), `#!/bin/sh\nexec node "${MUSTER}" "$@"\n`);
  chmodSync(join(bin, "muster"), 0o755);
  const { FORCE_COLOR: _, ...inherited } = cli.env;
  const env = {
    ...inherited,
    NO_PROXY: "127.0.0.1",
    PATH: [bin, dirname(process.execPath), cli.env.PATH].join(delimiter),
  };

  for (const [, language, code, output] of examplesOf(page)) {
    const [program, ...args] = RUN[language];
    expect(await startProcess(program, [...args, code], { cwd: cli.home, env }).done).toMatchObject({
      code: 0,
      stdout: output,
    });
  }
});
