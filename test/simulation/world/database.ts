/** D1's errors, as it words them. Any may come before a batch; the first four also after it has committed. */
const TRANSIENT = [
  "Network connection lost.",
  "Internal error in D1 DB storage caused object to be reset.",
  "D1 DB reset because its code was updated.",
  "Cannot resolve D1 DB due to transient issue on remote node.",
];
const REFUSALS = [
  "D1 DB is overloaded. Requests queued for too long.",
  "Your account has exceeded D1's free tier daily row write limit.",
  "Exceeded maximum DB size.",
];

const WRITES = /\b(insert|update|delete)\b/i;

/** Runs a batch, and tells the model what it committed. The added reads see exactly that batch's outcome. */
async function runObserved({ d1, model }, statements, delivery) {
  const bound = statements.map(({ sql, params }) => d1.prepare(sql).bind(...params));
  if (!statements.some(({ sql }) => WRITES.test(sql))) return d1.batch(bound);
  const observation = d1
    .prepare(
      `select (select json_group_array(json_array(seq, at, type, actor, taskId, json(data))) from events where seq > ?) as events,
        (select json_group_array(json_array(id, expiresAt)) from allocations where endedAt is null) as leases,
        (select json_group_array(id) from tasks where status = 'queued' and notBefore > wokenAt) as asleep,
        exists (select 1 from upkeep where kind = 'freeze') as frozen`,
    )
    .bind(model.ledger.seq);
  const results = await d1.batch([...bound, observation]);
  const seen = results.pop().results[0];
  const events = JSON.parse(seen.events).map(([seq, at, type, actor, taskId, data]) => {
    return { seq, at: new Date(at).toISOString(), type, actor, taskId: taskId ?? undefined, data };
  });
  model.committed(delivery, {
    events,
    leases: new Map(JSON.parse(seen.leases)),
    frozen: seen.frozen === 1,
    asleep: new Set(JSON.parse(seen.asleep)),
  });
  return results;
}

/** Real D1 as one delivery of a request sees it: slow at times, and failing before or after a commit. */
export function faultyDatabase(world, delivery) {
  const { random, scheduler } = world;
  const fail = (texts, fault) => {
    world.count(fault);
    throw new Error(`D1_ERROR: ${random.pick(texts)}`);
  };
  return {
    prepare: (sql) => ({ bind: (...params) => ({ sql, params }) }),
    batch: (statements) =>
      scheduler.perform(world.latency(), async () => {
        if (random.chance(world.faults.database)) fail([...TRANSIENT, ...REFUSALS], "D1 failed before a batch");
        const { seq } = world.model.ledger;
        const results = await runObserved(world, statements, delivery).catch((error) => {
          if (/guard_failed|UNIQUE/.test(error.message)) world.count("a guard stopped a commit");
          throw error;
        });
        if (!random.chance(world.faults.database)) return results;
        const committed = world.model.ledger.seq > seq;
        if (committed) delivery.failedAfterCommit = true;
        return fail(TRANSIENT, committed ? "D1 failed after a commit" : "D1 failed after a read");
      }),
  };
}
