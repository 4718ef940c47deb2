import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { taskInLoop } from "../../support/tour.ts";
import { prose } from "../prose.ts";
import { withRig } from "../rig.ts";
import { report, stopwatch } from "../timing.ts";
import { installPeers, PACKAGES, startPostgres } from "./programs.ts";
import { paperclip, pgBoss } from "./tasks.ts";

const [WARM_UP, TASKS] = [20, 60];

async function compare(stack, rig) {
  const scratch = () => {
    const folder = mkdtempSync(join(tmpdir(), "muster-peers-"));
    stack.defer(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  };
  const modules = installPeers();
  const [bossUrl, paperclipUrl] = await startPostgres(stack, scratch(), ["boss", "paperclip"]);
  const text = prose(1);
  await rig.admin.propose({ title: text.title(), checks: [{ kind: "state", key: "ok", value: true }] });
  let { id } = (await rig.worker.claim()).allocation;
  const systems = {
    Muster: async (title) => (id = await taskInLoop(rig, title, id)),
    "pg-boss": await pgBoss(stack, modules, bossUrl),
    Paperclip: await paperclip(stack, modules, paperclipUrl, scratch(), rig.fetch),
  };
  // They take turns, so that all meet the same machine.
  const run = async (rounds, { timed, medians }) => {
    for (let round = 0; round < rounds; round++)
      for (const [name, task] of Object.entries(systems)) await timed(name, () => task(text.title()));
    return medians();
  };
  await run(WARM_UP, stopwatch());
  const ms = await run(TASKS, stopwatch());
  console.log(PACKAGES.join(", "));
  for (const name of Object.keys(systems)) report(`a task of one step, ${name}`, `${ms[name].toFixed(1)} ms`);
  report("Muster against pg-boss", `${(ms.Muster / ms["pg-boss"]).toFixed(1)} times`);
  const share = ms.Muster / ms.Paperclip;
  report("Muster against Paperclip", `${share.toFixed(2)} times`, "0.1", share <= 0.1);
}

export function peers() {
  return withRig(async (rig) => {
    const endings = [];
    try {
      await compare({ defer: (end) => endings.unshift(end) }, rig);
    } finally {
      for (const end of endings) await end();
    }
  });
}
