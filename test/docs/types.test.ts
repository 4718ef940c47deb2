import { globSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { startProcess } from "../support/cli.ts";
import { pages } from "./pages.ts";

const BLOCK = /^```(?:js|ts|javascript|typescript)\n((?:(?!```).*\n)*)```/gm;
const typescript = join(createRequire(import.meta.url).resolve("typescript/package.json"), "..");

test("every example compiles as strict TypeScript", async () => {
  const dir = mkdtempSync(join(tmpdir(), "muster-examples-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  symlinkSync(join(typescript, ".."), join(dir, "node_modules"));
  const sources = [
    ...[...pages, "client/sdk/muster-client/README.md"].flatMap((page) =>
      [...readFileSync(page, "utf8").matchAll(BLOCK)].map(([, code], index) => [`${page}-${index + 1}`, code]),
    ),
    ...globSync("{examples/*,test/sdk/fixtures/types}.ts").map((file) => [file, readFileSync(file, "utf8")]),
  ];
  expect(sources.length).toBeGreaterThan(8);
  for (const [name, code] of sources) writeFileSync(join(dir, `${name.replaceAll("/", "-")}.mts`), code);

  const sdk = join(packageRoot(), "client/sdk");
  const paths = Object.fromEntries(
    ["muster-board", "muster-client"].flatMap((name) => [
      [name, [join(sdk, "index.ts")]],
      [`${name}/*`, [join(sdk, "frameworks/*.ts")]],
    ]),
  );
  const config = { extends: join(packageRoot(), "tsconfig.base.json"), compilerOptions: { types: ["node"], paths } };
  writeFileSync(join(dir, "tsconfig.json"), JSON.stringify(config));
  const { code, stdout } = await startProcess(process.execPath, [join(typescript, "bin/tsc"), "-p", dir]).done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
});
