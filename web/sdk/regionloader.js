import { fetchRegions } from "./lookup.js";

/** @import { Connection } from "./connection.js" */
/** @import { RegionList } from "./lookup.js" */
/** @import { Message } from "./protocol.js" */
/** @import { Listener, Router } from "./router.js" */

/** Where a visit to a game with regions is saved. The tab's own comes first. */
export const VISIT_PLACES = /** @type {const} */ (["sessionStorage", "localStorage"]);

/** @param {URL} home */
export function visitItem(home) {
  return `tickyard.regions ${home}`;
}

/** Finds out whether a game has regions, and only then downloads the code that they need. */
export class RegionLoader {
  /** @type {Router | null} While it is null, the client stays at its first URL. */
  router = null;
  /** @type {Promise<void> | null} While this is set, nothing is sent: the last visit may have ended in another region. */
  resuming = null;

  #home;
  #preferred;
  #connection;
  #listener;
  /** @type {Promise<void> | null} */
  #loading = null;
  /** A gateway has said that the game has no regions. */
  #hasNone = false;
  /** @type {Message[]} The last welcome that named a region, and any redirect since. They are kept for the router. */
  #missed = [];

  /**
   * @param {URL} home The client's first URL.
   * @param {string | null} preferred
   * @param {Connection} connection
   * @param {Listener} listener
   */
  constructor(home, preferred, connection, listener) {
    this.#home = home;
    this.#preferred = preferred;
    this.#connection = connection;
    this.#listener = listener;
  }

  /** @param {boolean} signedIn */
  start(signedIn) {
    const hasVisited = hasSavedVisit(this.#home);
    this.#loading = this.#load(signedIn, hasVisited);
    if (hasVisited) this.resuming = this.#loading;
  }

  /** Whether requests may go. They wait only where regions are known to exist, while the first is picked. */
  get decided() {
    if (this.router) return this.router.decided;
    const wasWelcomedInRegion = this.#missed.length > 0 && !this.#hasNone;
    return !this.resuming && !(this.#loading && wasWelcomedInRegion);
  }

  /** Returns a promise of the first choice of a region, unless it has been made or there is none to make. */
  whenDecided() {
    return this.#loading?.then(() => this.router?.whenDecided()) ?? this.router?.whenDecided();
  }

  /** @param {string | null} name */
  prefer(name) {
    if (name !== null && !this.router && this.#hasNone) throw new RangeError(`This game has no region "${name}". It has no regions.`);
    this.#preferred = name;
    this.router?.prefer(name);
  }

  /** @param {Message} message */
  handle(message) {
    if (this.router) return this.router.handle(message);
    if (message.type === "redirect") this.#missed.push(message);
    if (message.type !== "welcome" || !message.region) return;
    this.#missed = [message];
    this.#loading ??= this.#load(true, false); // The game may have been given regions since the page was loaded.
  }

  /**
   * @param {boolean} signedIn
   * @param {boolean} expectsRegions
   */
  async #load(signedIn, expectsRegions) {
    const listing = fetchRegions(this.#home).catch(() => null);
    const listed = expectsRegions ? null : await listing;
    this.#hasNone = listed?.items.length === 0;
    // If the download fails, the player plays at the first URL, as in a game with no regions.
    const code = expectsRegions || listed?.items.length ? await importRouter().catch(reportError) : null;
    this.#loading = null;
    this.resuming = null;
    if (code) {
      this.router = new code.Router(this.#home, this.#preferred, this.#connection, this.#listener);
      this.router.start(signedIn, listing, this.#missed);
    }
    this.#listener.proceed();
  }
}

/** The router's own imports are asked for with it, so that all of them take one round trip. */
async function importRouter() {
  const [router] = await Promise.all([
    import("./router.js"),
    import("./detour.js"),
    import("./failover.js"),
    import("./lastvisit.js"),
    import("./latency.js"),
    import("./regionalhttp.js"),
    import("./regions.js"),
  ]);
  return router;
}

/** @param {URL} home */
function hasSavedVisit(home) {
  try {
    return VISIT_PLACES.some((place) => globalThis[place].getItem(visitItem(home)));
  } catch {
    return false; // Storage is forbidden.
  }
}
