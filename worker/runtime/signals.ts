/** Thrown to begin the operation again, on fresh data. */
export class Restart extends Error {}

/** Thrown when the idempotency key already has a result. */
export class Replay extends Error {
  readonly result: object;

  constructor(result: object) {
    super();
    this.result = result;
  }
}
