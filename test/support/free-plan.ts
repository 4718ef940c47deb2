import { AsyncLocalStorage } from "node:async_hooks";

/** What one invocation may use on the Free plan. Local workerd enforces none of it. */
const LIMITS = { queries: 50, subrequests: 50, connections: 6 };

/** Wraps a board's ways out. `invoke` runs one invocation, and `passed` gathers the limits that any went past. */
export function freePlan(db, fetch) {
  const invocations = new AsyncLocalStorage();
  const passed = new Set();
  const count = (name, by = 1) => {
    const used = invocations.getStore();
    used[name] += by;
    if (used[name] > LIMITS[name]) passed.add(`${used.url}: more than ${LIMITS[name]} ${name}`);
  };
  const batch = (statements) => {
    count("queries");
    return db.batch(statements);
  };
  const countedFetch = async (url, init) => {
    count("subrequests");
    count("connections");
    try {
      return await fetch(url, init);
    } finally {
      count("connections", -1);
    }
  };
  return {
    services: { db: { prepare: (sql) => db.prepare(sql), batch }, fetch: countedFetch },
    invoke: (url, work) => invocations.run({ url, queries: 0, subrequests: 0, connections: 0 }, work),
    passed,
  };
}
