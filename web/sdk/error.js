/** Why something was refused or lost: `code` is for programs, `message` for people. */
export class TickyardError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {unknown} [cause]
   */
  constructor(code, message, cause) {
    super(message, { cause });
    this.name = "TickyardError";
    this.code = code;
    /** @type {string | undefined} With `region_lost`, the public queue that the player came by, and can join again. */
    this.queue = undefined;
  }
}

/**
 * Returns what was thrown as a TickyardError, giving it a code if it has none.
 * @param {unknown} thrown
 * @param {string} code
 * @param {string} what What went wrong, as the start of a sentence.
 */
export function explain(thrown, code, what) {
  if (thrown instanceof TickyardError) return thrown;
  return new TickyardError(code, `${what}: ${thrown instanceof Error ? thrown.message : thrown}`, thrown);
}
