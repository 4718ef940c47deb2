/** A mistake that the user can mend. Its message is shown alone, with no stack. */
export class UserError extends Error {
  override readonly name = "UserError";
}
