const MAX_GUESTS = 8;
const RENEW_EVERY = 20_000;
// A hidden tab's timers may run only once a minute. Only a tab that crashed lets this run out.
const LEASE = 90_000;

/** @typedef {{name: string, token: string}} Key */
/** @typedef {Key & {until: number}} Leased */

/**
 * The guests that a browser keeps beyond their tabs, one for each name. A tab
 * leases the one it plays as, so that another tab is another player. Web Locks
 * would do it, but a page on plain HTTP has none.
 */
export class Keyring {
  #item;
  /** @type {Key | null} */
  #held = null;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;

  /** @param {URL} gateway */
  constructor(gateway) {
    this.#item = `tickyard.guests ${gateway}`;
    addEventListener("pagehide", () => this.#lease(0));
    addEventListener("pageshow", () => this.#lease(LEASE));
  }

  /**
   * Returns a guest that no tab is using.
   * @param {string} [name] By default, that of the last guest to play.
   * @returns {Key | undefined}
   */
  free(name) {
    const key = this.#read().find((kept) => name === undefined || kept.name === name);
    return key && key.until <= Date.now() ? key : undefined;
  }

  /**
   * Whether another tab is playing as the guest of a name.
   * @param {string} name
   */
  inUse(name) {
    return this.#read().some((key) => key.name === name && key.token !== this.#held?.token && key.until > Date.now());
  }

  /** @param {string} token */
  has(token) {
    return this.#read().some((key) => key.token === token);
  }

  /**
   * Lets go of this tab's guest, and keeps and leases another, unless its name is taken.
   * @param {Key | null} key
   */
  hold(key) {
    this.#lease(0);
    clearInterval(this.#timer);
    this.#held = null;
    const keys = this.#read();
    if (!key || keys.some(({ name, token }) => name === key.name && token !== key.token)) return;
    this.#held = key;
    this.#write([{ name: key.name, token: key.token, until: Date.now() + LEASE }, ...keys.filter(({ name }) => name !== key.name)]);
    this.#timer = setInterval(() => this.#lease(LEASE), RENEW_EVERY);
  }

  /** @param {string} token */
  forget(token) {
    this.#write(this.#read().filter((key) => key.token !== token));
  }

  /** @param {number} length In ms. */
  #lease(length) {
    const token = this.#held?.token;
    if (token) this.#write(this.#read().map((key) => (key.token === token ? { ...key, until: Date.now() + length } : key)));
  }

  /** @returns {Leased[]} The last to play is first. */
  #read() {
    try {
      const keys = JSON.parse(localStorage.getItem(this.#item) ?? "[]");
      return keys.filter((/** @type {any} */ key) => typeof key.name === "string" && typeof key.token === "string");
    } catch {
      return [];
    }
  }

  /** @param {Leased[]} keys */
  #write(keys) {
    try {
      localStorage.setItem(this.#item, JSON.stringify(keys.slice(0, MAX_GUESTS)));
    } catch {
      // Without storage, a guest lasts as long as the tab.
    }
  }
}
