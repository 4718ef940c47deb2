import { expect, test } from "vitest";
import { newBoard, take } from "../../support/board.ts";

function samples(text) {
  const lines = text.split("\n").filter((line) => /^muster_/.test(line));
  return Object.fromEntries(
    lines.map((line) => line.slice(7).split(" ")).map(([name, value]) => [name, Number(value)]),
  );
}

test("a scraper gets the queue, grants, outcomes, spend and what waits for a person", async () => {
  const board = await newBoard();
  const [worker, observer] = [await board.agent("worker"), await board.agent("observer")];
  await board.finish(await board.add("Done"));
  const asked = await board.add("Asked");
  await worker.escalate({ id: await take(worker, asked), question: "Which?", spent: { tokens: 7, usd: 0.1 } });
  await board.add("Blocked", { dependsOn: [asked] });
  board.clock.advance(30);
  await board.add("Ready");
  board.clock.advance(12);

  const response = await board.fetch("/v1/metrics", { headers: { authorization: `Bearer ${observer.token}` } });
  const text = await response.text();
  expect(response.headers.get("content-type")).toContain("application/openmetrics-text");
  expect(text).toMatch(/^# TYPE .*\n# EOF\n$/s);
  expect(samples(text)).toMatchObject({
    ...{ 'tasks{status="queued"}': 2, ready_tasks: 1, oldest_ready_task_age_seconds: 12, tasks_proposed_total: 4 },
    ...{ 'attention_items{kind="question"}': 1, oldest_attention_item_age_seconds: 42 },
    ...{ 'grants_total{kind="work"}': 2, 'grants_total{kind="verification"}': 1 },
    ...{ 'task_outcomes_total{outcome="done"}': 1, 'allocations_ended_total{reason="escalated"}': 1 },
    ...{ spent_tokens_total: 7, spent_usd_total: 0.1, counters_current: 1 },
  });
  expect((await observer.getMetrics()).text).toBe(text);
});

test("a scrape reads a bounded part of the log, and scrapes at once count nothing twice", async () => {
  const { admin, db } = await newBoard();
  await db.exec(
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 7000) insert into events (at, type, actor, data) select 0, 'spend.recorded', 'w', json_object('tokens', 1, 'usd', 0.1) from n",
  );
  const scrape = async () => samples((await admin.getMetrics()).text);
  expect(await scrape()).toMatchObject({
    counters_current: 0,
    spent_tokens_total: expect.toSatisfy((n) => n <= 5_000),
  });
  await Promise.all([scrape(), scrape()]);
  expect(await scrape()).toMatchObject({ counters_current: 1, spent_tokens_total: 7_000, spent_usd_total: 700 });
});
