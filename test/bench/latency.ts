import { taskInLoop, wholeTask } from "../support/tour.ts";
import { prose } from "./prose.ts";
import { withRig } from "./rig.ts";
import { report, stopwatch } from "./timing.ts";

const WARM_UP = 300;
const TASKS = 700;
const TARGETS = { claim: 2.5, step: 2.5, submit: 2.5, propose: 6, "a task in a loop": 7 };

export function latency() {
  return withRig(async (rig) => {
    const text = prose(1);
    const verifier = await rig.add("verifier");
    const looping = { admin: rig.admin, worker: await rig.add("worker") };
    await rig.admin.propose({ title: text.title(), checks: [{ kind: "state", key: "ok", value: true }] });
    let { id } = (await looping.worker.claim()).allocation;
    const run = async (rounds, { timed, medians }) => {
      for (let round = 0; round < rounds; round++) {
        // The floor is taken between tasks, so that it meets the same machine.
        for (const _ of [1, 2]) await timed("floor", rig.floor);
        await timed("whole", () => wholeTask(rig, text.title(), timed));
        id = await timed("a task in a loop", () => taskInLoop(looping, text.title(), id));
        if (round % 3 === 0) await timed("reviewed", () => wholeTask({ ...rig, verifier }, text.title()));
      }
      return medians();
    };
    await run(WARM_UP, stopwatch());
    const ms = await run(TASKS, stopwatch());
    report("floor", `${ms.floor.toFixed(2)} ms`);
    for (const [name, target] of Object.entries(TARGETS)) {
      const ratio = ms[name] / ms.floor;
      report(
        name,
        `${ms[name].toFixed(2)} ms, ${ratio.toFixed(1)} times the floor`,
        `${target} times`,
        ratio <= target,
      );
    }
    report("a task in four requests", `${ms.whole.toFixed(1)} ms`);
    report("the same with a review", `${ms.reviewed.toFixed(1)} ms`);
  });
}
