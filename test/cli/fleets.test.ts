import { afterAll, beforeAll, expect, test } from "vitest";
import { startCli } from "../support/cli.ts";
import { shellWords } from "../support/cli-in-process.ts";

let cli;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.stop());

async function run(line, options, expectedCode = 0) {
  const { code, stdout, stderr } = await cli.muster(shellWords(line), options);
  expect(code, `${line}\n${stdout}${stderr}`).toBe(expectedCode);
  return stdout + stderr;
}

const statuses = async () => (await cli.admin.listTasks()).tasks.map(({ status }) => status);

test("under the default policy, a fan-out is approved at once, and its parent reads the outputs", async () => {
  const { token } = JSON.parse(await run("agent add anna --role worker --skill de --json"));
  const worker = { env: { MUSTER_TOKEN: token } };
  const { client: verifier } = await cli.agent("judge", "verifier");
  const anna = async (line) => JSON.parse(await run(`${line} --json`, worker));
  await run(`propose "Study the tides" --input '{"sea":"Nordsee"}' --requires de --priority 1`);
  const pages = [1, 2, 3, 4].map((page) => `--task '{"title":"Read a page","input":{"page":${page}}}'`);
  await run(`spawn ${(await anna("claim")).allocation.id} ${pages.join(" ")}`, worker);
  await run("attention");
  expect((await cli.admin.attention()).items).toMatchObject([{ kind: "proposal", taskIds: [2, 3, 4, 5] }]);

  expect(await run("approve 2 3 99", undefined, 3)).toContain("99");
  expect(await statuses()).toEqual(["queued", "proposed", "proposed", "proposed", "proposed"]);
  await run("approve 2 3");
  await run('decide reject 4 5 --reason "Two will do."');
  expect(await statuses()).toEqual(["queued", "queued", "queued", "rejected", "rejected"]);

  for (const page of [1, 2]) {
    await anna(`submit ${(await anna("claim")).allocation.id} --output '{"notes":"On page ${page}"}'`);
    const { allocation, brief } = await verifier.claim();
    const results = brief.submission.checks.map(({ id }) => ({ checkId: id, result: "pass", evidence: "Read." }));
    await verifier.verdict({ id: allocation.id, results });
  }
  const brief = await run("claim", worker);
  for (const words of ["Nordsee", "On page 1", "On page 2", "Two will do."]) expect(brief).toContain(words);
});
