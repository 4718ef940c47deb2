/** The argument that stands for the API's `Idempotency-Key` header. */
export const KEY_ARGUMENT = "idempotencyKey";
