// The terms of the queue's indexes. SQLite uses a partial index, or one on an expression, only for a query that repeats
// its words, so the schema and the queries both take them from here. `t` is an alias with its dot, or nothing.

/** Approval, dependencies and children let it go. */
export const ready = (t = ""): string => `${t}status = 'queued' and ${t}blocked = 0`;

/** No index can follow the clock, so a task for later stays out of the claim's until a claim notes that its time has come. */
export const awake = (t = ""): string => `(${t}notBefore is null or ${t}notBefore <= ${t}wokenAt)`;

export const asleep = (t = ""): string => `${t}status = 'queued' and ${t}notBefore > ${t}wokenAt`;

/** The due date, with none as the last. It has no comma, since drizzle-kit splits an index's terms at each. */
export const due = (t = ""): string => `case when ${t}dueAt is null then 9007199254740991 else ${t}dueAt end`;

/** The order of the queue: priority, then due date, then age. */
export const queueOrder = (t = ""): string => `${t}priority, ${due(t)}, ${t}id`;
