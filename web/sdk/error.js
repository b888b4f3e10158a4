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
  }
}
