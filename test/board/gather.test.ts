import { expect, test } from "vitest";
import { Waiters } from "../../worker/doorbell/waiters.ts";
import { NewsGatherer } from "../../worker/runtime/gather-news.ts";

/** A gatherer in front of real waiters. `rung` is what got through. */
function doorbell() {
  const [gatherer, waiters, rung] = [new NewsGatherer(), new Waiters(), []];
  const ring = async (news) => {
    rung.push(news);
    waiters.ring(news);
    return waiters.awaitedQueues();
  };
  const wait = (kind, head) => waiters.wait({ head, queue: { kind, filter: "" } }, 600_000);
  return { rung, wait, tell: (news) => gatherer.tell({ queues: [], agents: [], ...news }, ring) };
}

test("news of work rings at once, and other news is gathered into one ring that loses nothing", async () => {
  const { rung, tell } = doorbell();
  const told = [
    tell({ head: 1, dueAt: 90, logged: ["a"] }),
    tell({ head: 3, logged: ["b"] }),
    tell({ head: 2, dueAt: 70 }),
    tell({ head: 4, queues: ["work"] }),
  ];
  expect(rung).toMatchObject([{ head: 4 }]);
  await Promise.all(told);
  await tell({ head: 5 });
  expect(rung).toMatchObject([{ head: 4 }, { head: 3, dueAt: 70, logged: ["a", "b"] }, { head: 5 }]);
});

test("work for a queue in which nobody waits is gathered, and still wakes a claim that has just come", async () => {
  const { rung, tell, wait } = doorbell();
  await tell({ head: 1, queues: ["work"] });
  const woken = wait("work", 1);
  const told = [tell({ head: 2, queues: ["work"] }), tell({ head: 3, queues: ["verification"] })];
  expect(rung).toHaveLength(1);
  expect(await woken).toBe(true);
  await Promise.all(told);
  expect(rung[1]).toMatchObject({ head: 3, queues: ["work", "verification"] });

  const later = [tell({ head: 4, queues: ["work"] }), tell({ head: 5, queues: ["verification"] })];
  later.push(tell({ head: 6, agents: ["ann"] }));
  expect(rung.slice(2)).toMatchObject([{ head: 4 }, { head: 6 }]);
  await Promise.all(later);
});

test("a doorbell that gives no answer goes on being rung at once", async () => {
  const [gatherer, rung] = [new NewsGatherer(), []];
  for (const head of [1, 2])
    await gatherer.tell({ head, queues: ["work"], agents: [] }, async (news) => void rung.push(news));
  expect(rung).toMatchObject([{ head: 1 }, { head: 2 }]);
});
