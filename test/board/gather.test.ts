import { expect, test } from "vitest";
import { ringGathered } from "../../worker/runtime/gather-news.ts";

test("news of work rings at once, and other news is gathered into one ring that loses nothing", async () => {
  const rung = [];
  const tell = (news) => ringGathered({ queues: [], agents: [], ...news }, async (each) => rung.push(each));
  const told = [
    tell({ head: 1, dueAt: 90 }),
    tell({ head: 3 }),
    tell({ head: 2, dueAt: 70 }),
    tell({ head: 4, queues: ["work"] }),
  ];
  expect(rung).toMatchObject([{ head: 4 }]);
  await Promise.all(told);
  await tell({ head: 5 });
  expect(rung).toMatchObject([{ head: 4 }, { head: 3, dueAt: 70 }, { head: 5 }]);
});
