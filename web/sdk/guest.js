import { request } from "./request.js";

/**
 * A guest's token. It is kept in sessionStorage, so that a reload is the same
 * player and a second tab is another.
 */
export class Guest {
  #url;
  #key;
  #name = "";
  /** @type {string | null} */
  #token = null;

  /** @param {URL} gateway */
  constructor(gateway) {
    this.#url = new URL("v1/guests", gateway);
    this.#key = `tickyard.guest ${gateway}`;
    try {
      const { name, token } = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
      if (typeof name === "string" && typeof token === "string") [this.#name, this.#token] = [name, token];
    } catch {
      // Without storage, as in a sandboxed frame, the token lasts as long as the page.
    }
  }

  get signedIn() {
    return this.#token !== null;
  }

  /**
   * Sets the name to sign in with. A token fixes its name, so a new name is a new player.
   * @param {string} name
   * @returns {boolean} Whether it differs from the last.
   */
  rename(name) {
    if (name === this.#name) return false;
    this.#name = name;
    this.signOut();
    return true;
  }

  /** @returns {Promise<string>} */
  async token() {
    if (this.#token !== null) return this.#token;
    const name = this.#name;
    const { token } = await request(this.#url, { name });
    if (name === this.#name) this.#keep(token);
    return token;
  }

  signOut() {
    this.#keep(null);
  }

  /** @param {string | null} token */
  #keep(token) {
    this.#token = token;
    try {
      sessionStorage.setItem(this.#key, JSON.stringify({ name: this.#name, token }));
    } catch {
      // As in the constructor.
    }
  }
}
