/** A failure that the user can mend. Commands print its one sentence, with no stack trace, and exit 2. */
export class UserError extends Error {}
