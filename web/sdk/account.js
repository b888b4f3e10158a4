import { TickyardError, explain } from "./error.js";

/** @typedef {string | (() => string | Promise<string>)} Token A studio's JWT, or a way to get a fresh one. */

/** A player whom the studio vouches for. It stands in for a Guest. */
export class Account {
  signedIn = true;
  #token;

  /** @param {Token} token */
  constructor(token) {
    this.#token = token;
  }

  /** The token has the name. */
  rename() {
    return false;
  }

  /** @returns {Promise<string>} */
  async token() {
    try {
      const token = typeof this.#token === "function" ? await this.#token() : this.#token;
      if (typeof token === "string" && token) return token;
    } catch (error) {
      throw explain(error, "no_token", "Could not get a token to sign in with");
    }
    throw new TickyardError("no_token", "The token to sign in with is empty, or is not a string.");
  }

  /** @returns {boolean} Whether the next token may differ from the one that was refused. */
  discard() {
    return typeof this.#token === "function";
  }
}
