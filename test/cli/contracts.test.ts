import { afterAll, beforeAll, expect, test } from "vitest";
import { startCli } from "../support/cli.ts";
import { shellWords } from "../support/cli-in-process.ts";

let cli;
let worker;
beforeAll(async () => {
  cli = await startCli();
  worker = { env: { MUSTER_TOKEN: (await json("agent add w1 --role worker")).token } };
});
afterAll(() => cli.stop());

async function run(line, options, expectedCode = 0) {
  const { code, stdout, stderr } = await cli.muster(shellWords(line), options);
  expect(code, `${line}\n${stdout}${stderr}`).toBe(expectedCode);
  return stdout + stderr;
}

const json = async (line, options) => JSON.parse(await run(`${line} --json`, options));

test("an effect that is run again under its idempotency key exits 5, and the suggested commands work", async () => {
  await run("propose Refund");
  const { allocation } = await json("claim", worker);
  const effect = `effect payments:refunds --once-key K --idempotency-key J --allocation ${allocation.id}`;
  const [, settle] = /`muster (settle 1 --if-match \S+ --happened)`/.exec(await run(effect, worker));
  expect(await run(effect, worker, 5)).toContain("allowed before");
  await run(settle, worker);
  expect(await run(effect, worker, 5)).toContain("happened already");

  await run(`escalate ${allocation.id} --question "Tell the customer?"`, worker);
  const [, resolve] = /`muster (resolve 1 retry --if-match \S+ --guidance) ANSWER`/.exec(await run("why 1"));
  await run(`${resolve} Yes`);
  expect(await run(`${resolve} No`, undefined, 3)).toMatch(/admin resolved it with retry: "Yes"/);
  await run('comment 1 "Be brief." --path mail.txt --line 2');
  expect(await run("comments 1")).toMatch(/answered:\n> Yes[\s\S]*about "mail.txt" line 2:\n> Be brief/);
});
