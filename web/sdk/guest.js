import { Keyring } from "./keyring.js";
import { request } from "./request.js";

/**
 * A guest's token. It is kept in sessionStorage, so that a reload is the same
 * player and a second tab is another. It holds in all of a game's regions.
 */
export class Guest {
  #item;
  #keyring;
  #name = "";
  /** @type {string | null} */
  #token = null;

  /**
   * @param {URL} home The client's first URL. The guest is saved under it, whichever region signs them in.
   * @param {boolean} remember Whether guests outlast the tab.
   */
  constructor(home, remember) {
    this.#item = `tickyard.guest ${home}`;
    this.#keyring = remember ? new Keyring(home) : null;
    const key = this.#loadSaved() ?? this.#keyring?.free();
    if (!key) return;
    this.#name = key.name;
    this.#keep(key.token);
  }

  get signedIn() {
    return this.#token !== null;
  }

  /** The name that was asked for, and whether the guest will outlast the tab. Null until signed in. */
  describe() {
    return this.#token === null ? null : { name: this.#name, remembered: this.#keyring?.has(this.#token) ?? false };
  }

  /** @param {string} name */
  inUse(name) {
    return this.#keyring?.inUse(name) ?? false;
  }

  /**
   * Sets the name to sign in with. A token fixes its name, so another name is another player.
   * @param {string} name
   * @returns {boolean} Whether it differs from the last.
   */
  rename(name) {
    if (name === this.#name) return false;
    this.#name = name;
    this.#keep(null);
    return true;
  }

  /**
   * @param {URL} gateway Where to sign in, if that has yet to be done.
   * @returns {Promise<string>}
   */
  async token(gateway) {
    if (this.#token !== null) return this.#token;
    const name = this.#name;
    const { token } = this.#keyring?.free(name) ?? (await request(new URL("v1/guests", gateway), { body: { name } }));
    if (name !== this.#name) return token;
    // A sign-in that began in another region may have finished first. The player stays that guest.
    if (this.#token !== null) return this.#token;
    this.#keep(token);
    return token;
  }

  /**
   * Takes a newer token for the same guest.
   * @param {string} token
   * @param {string} [name] The one that the token has, if the gateway has renamed the guest.
   */
  renew(token, name = this.#name) {
    // If another guest is kept under the new name, this one stays under the old.
    const taken = name !== this.#name && (this.inUse(name) || this.#keyring?.free(name));
    if (this.#token !== null && !taken) this.#keyring?.forget(this.#token);
    this.#name = name;
    this.#keep(token);
  }

  /** Drops a token that was refused. The next will differ. */
  discard() {
    if (this.#token !== null) this.#keyring?.forget(this.#token);
    this.#keep(null);
    return true;
  }

  #loadSaved() {
    try {
      const { name, token } = JSON.parse(sessionStorage.getItem(this.#item) ?? "{}");
      return typeof name === "string" && typeof token === "string" ? { name, token } : null;
    } catch {
      return null; // Without storage, as in a sandboxed frame, the token lasts as long as the page.
    }
  }

  /** @param {string | null} token */
  #keep(token) {
    this.#token = token;
    this.#keyring?.hold(token === null ? null : { name: this.#name, token });
    try {
      sessionStorage.setItem(this.#item, JSON.stringify({ name: this.#name, token }));
    } catch {
      // Without storage, the token lasts as long as the page.
    }
  }
}
