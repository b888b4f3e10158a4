import { Detour } from "./detour.js";
import { Emitter } from "./emitter.js";
import { Failover, regionLostError } from "./failover.js";
import { LastVisit } from "./lastvisit.js";
import { fetchRegions, locateGateway } from "./lookup.js";
import { RegionalHTTP } from "./regionalhttp.js";
import { Regions } from "./regions.js";

/** @import { Connection } from "./connection.js" */
/** @import { TickyardError } from "./error.js" */
/** @import { RegionList } from "./lookup.js" */
/** @import { Assignment, Message, Party, RedirectReason } from "./protocol.js" */
/** @import { Region } from "./regions.js" */

/** After a new measurement, an idle player moves only to a region that is nearer by more than this, in ms. */
const WORTH_MOVING_FOR = 10;

/**
 * @typedef {object} RegionChange
 * @property {string} region Where the client now is.
 * @property {RedirectReason | "nearest" | "chosen" | "resumed" | "party" | "watch" | "returned" | "lost"} reason
 * @property {string | null} from The region that it left, if any. With `returned`, the one that it could not reach.
 */

/** @typedef {{name: string, url: string}} Address */
/** @typedef {(seat: Assignment | null, party: Party | null, queue: string | undefined) => TickyardError} LossExplainer */

/**
 * @typedef {object} Listener
 * @property {() => boolean} isFree Whether the player would lose nothing by leaving their region.
 * @property {() => number} snapshotSilence As for Failover.
 * @property {() => boolean} isSeated
 * @property {() => void} proceed Requests that have waited for a measurement may go.
 * @property {(change: RegionChange) => void} arrived
 * @property {(list: Region[]) => void} listChanged
 * @property {(explain: LossExplainer) => void} lost The client has left a region that is down.
 */

/**
 * Points a connection at the right region: that of the player's seat or party, the one that they
 * chose, the nearest, or the one that a gateway names.
 */
export class Router {
  /** @type {Emitter<{moved: undefined}>} */
  events = new Emitter();
  /** @type {string | null} The region that the app has last been told of. */
  region = null;
  /** @type {string | null} The region that the connection points at, if that is known. */
  destination = null;
  /** Whether the player had a seat, a party or a ticket when they were last connected. A reload goes back to it. */
  holding = false;
  regions;
  failover;
  http = new RegionalHTTP(this);
  home;

  #connection;
  #listener;
  #lastVisit;
  /** @type {Omit<RegionChange, "region"> | null} Why the client is going to its destination, until the app has been told. */
  #unannounced = null;
  /** The player may hold a seat or a party where the client starts, so it stays until a welcome says. */
  #awaitsWelcome = false;
  /** The client has yet to pick its first region. */
  #undecided = true;
  /** A welcome has named a region, so there is a list to wait for. */
  #expectsList = false;
  /** @type {(() => void)[]} */
  #awaitingDecision = [];
  /** @type {Set<string | null>} The regions that have refused a guest's token since the last welcome. */
  #refusers = new Set();

  /**
   * @param {URL} home The client's first URL.
   * @param {string | null} preferred
   * @param {Connection} connection
   * @param {Listener} listener
   */
  constructor(home, preferred, connection, listener) {
    this.home = home;
    this.#connection = connection;
    this.#listener = listener;
    this.#lastVisit = new LastVisit(home);
    this.regions = new Regions(preferred, {
      listed: (answeredBy) => this.#listed(answeredBy),
      changed: () => {
        this.#pickFirst();
        listener.listChanged(this.regions.list);
      },
      decided: () => this.#decide(),
      gathered: () => listener.proceed(),
    });
    const { snapshotSilence, isSeated } = listener;
    this.failover = new Failover(this.regions, connection, { snapshotSilence, isSeated, lost: () => this.#failOver() });
  }

  /**
   * Starts in the region of the last visit, if there was one and the client has yet to connect.
   * @param {boolean} signedIn
   * @param {Promise<RegionList | null>} listing The first URL's answer.
   * @param {Message[]} missed A welcome that came before this code did, and any redirect after it.
   */
  start(signedIn, listing, missed) {
    const visit = this.#connection.wanted ? null : this.#lastVisit.load();
    this.regions.adopt(visit?.regions ?? []);
    const last = this.regions.find(visit?.region);
    if (last) this.#pointAt(last);
    this.holding = Boolean(signedIn && visit?.holding);
    this.#awaitsWelcome = signedIn && (!visit || this.holding);
    this.regions.load(listing);
    for (const message of missed) {
      this.handle(message);
      if (message.type === "welcome") this.welcomed();
      if (message.type === "redirect") this.follow(message);
    }
  }

  /** The root of the gateway in use. */
  get gateway() {
    return this.#connection.gateway;
  }

  /** Whether requests may go. They wait only where regions are known to exist, while the first is picked. */
  get decided() {
    const { deciding, loading, list } = this.regions;
    return !deciding && !(loading && this.#expectsList && list.length === 0);
  }

  /**
   * Returns a promise of the first choice of a region, unless it has been made or there is none to make.
   * @returns {Promise<void> | undefined}
   */
  whenDecided() {
    const { deciding, loading, list } = this.regions;
    if (deciding || (loading && list.length === 0)) return new Promise((resolve) => this.#awaitingDecision.push(resolve));
  }

  /** @param {string | null} name */
  prefer(name) {
    const { confirmed, list } = this.regions;
    if (name !== null && confirmed && !this.regions.find(name)) {
      const known = list.length > 0 ? `It has: ${list.map((region) => region.name).join(", ")}.` : "It has no regions.";
      throw new RangeError(`This game has no region "${name}". ${known}`);
    }
    this.regions.preferred = name;
    if (!this.#undecided) this.#goToBest();
  }

  /** Measures again, and takes an idle player to the best region. */
  async measure() {
    await this.regions.refresh();
    const { best, preferred } = this.regions;
    const here = this.regions.find(this.destination);
    const isAsGood = here?.open && here.latency !== null && best?.name !== preferred && here.latency - Number(best?.latency) <= WORTH_MOVING_FOR;
    // One that does not answer may still have the player's socket. It is for Failover to judge.
    if (here?.reachable === false) await this.failover.check();
    else if (!this.#undecided && !isAsGood) this.#goToBest();
  }

  /**
   * Learns what it can from a gateway's message, before the rest of the client acts on it.
   * @param {Message} message
   */
  handle(message) {
    if (["welcome", "queued", "cancelled", "assigned"].includes(message.type)) this.failover.recovered();
    if (message.type === "error" && message.about === "queue" && message.code === "unavailable") this.failover.refused();
    if (message.type !== "welcome" || !message.region) return;
    for (const name of this.#refusers) this.regions.record(name, null); // The token is good, so the fault is theirs.
    this.#refusers.clear();
    // The first URL may be a name that all regions share, and lead to another on each connection.
    this.destination = message.region;
    const listed = this.regions.find(message.region);
    if (listed) this.#pointAt(listed);
    if (listed?.reachable === false) this.regions.update(listed.name, { reachable: true });
    this.#expectsList = true;
    const { confirmed, loading, list } = this.regions;
    const isOutdated = !confirmed || (list.length > 0 && !listed);
    if (isOutdated && !loading) this.regions.load(fetchRegions(this.gateway));
  }

  /** The rest of the client has taken in a welcome, so it is known what the player holds. */
  welcomed() {
    this.#awaitsWelcome = false;
    if (this.#undecided && this.destination && !this.#listener.isFree()) {
      this.#undecided = false;
      this.#unannounced ??= { reason: "resumed", from: null };
    }
    this.#pickFirst();
    this.#announce();
  }

  /** Follows the state of the client. It is called after each change. */
  update() {
    if (this.#awaitsWelcome && !this.#connection.wanted) {
      this.#awaitsWelcome = false;
      this.#pickFirst();
    }
    this.failover.watch();
    this.#announce();
    if (this.regions.list.length > 0) this.#save();
  }

  /**
   * Goes where a gateway has sent the player. If that fails, the client comes back.
   * @param {{region: string, url: string, reason: RedirectReason, transfer?: string}} redirect
   */
  follow({ region, url, reason, transfer }) {
    if (reason === "closed" || reason === "down") this.regions.update(this.destination, { open: false });
    this.#undecided = false;
    this.#move({ name: region, url }, reason, { transfer, fallback: this.regions.find(this.destination) });
  }

  /**
   * Takes a guest's refused token to the nearest region that has not seen it, and returns whether there is one.
   * A guest who drops their token is gone for good, and one region alone may have the wrong secret.
   */
  tryTokenElsewhere() {
    const from = this.destination;
    this.#refusers.add(from);
    const untried = this.regions.list.filter(({ name, reachable }) => reachable !== false && !this.#refusers.has(name));
    const next = untried.sort((a, b) => (a.latency ?? Infinity) - (b.latency ?? Infinity)).at(0);
    if (!next) {
      this.#refusers.clear();
      return false;
    }
    this.#undecided = false;
    this.#unannounced = { reason: "returned", from };
    this.#connect(next, {});
    return true;
  }

  /**
   * Makes one request in another region, on a second connection.
   * @param {Address} region
   * @param {ConstructorParameters<typeof Detour>[2]} makeRequest
   * @param {ConstructorParameters<typeof Detour>[3]} ended
   */
  openDetour(region, makeRequest, ended) {
    return new Detour(this.#connection, region, makeRequest, ended);
  }

  /**
   * Prepares for a welcome from another region, whose connection the client is taking over.
   * @param {Address} region
   * @param {"party" | "watch"} reason
   */
  expect(region, reason) {
    this.#undecided = false;
    this.#unannounced = { reason, from: this.region };
    this.destination = region.name;
  }

  /** @param {string | undefined} answeredBy */
  #listed(answeredBy) {
    const lastRegionIsGone = this.destination !== null && !this.regions.find(this.destination) && !this.#connection.ready;
    if (lastRegionIsGone) this.#connect({ name: null, url: this.home.href }, {});
    const here = this.regions.find(this.destination ?? answeredBy);
    if (here) this.#pointAt(here);
    if (this.regions.list.length === 0) this.#lastVisit.forget();
  }

  #decide() {
    this.#pickFirst();
    for (const resolve of this.#awaitingDecision.splice(0)) resolve();
    this.#listener.proceed();
  }

  /** On a slow network no region may have answered by the deadline. The pick then waits for one, but requests do not. */
  #pickFirst() {
    const { deciding, list } = this.regions;
    if (!this.#undecided || this.#awaitsWelcome || deciding || !list.some(({ reachable }) => reachable)) return;
    this.#undecided = false;
    this.#unannounced ??= { reason: this.#reasonForBest(), from: null };
    this.#goToBest();
    this.#announce();
  }

  #goToBest() {
    const { best } = this.regions;
    if (best && best.name !== this.destination && this.#listener.isFree()) this.#move(best, this.#reasonForBest());
  }

  /** @returns {RegionChange["reason"]} */
  #reasonForBest() {
    const { best, preferred } = this.regions;
    if (best && best.name === preferred) return "chosen";
    return this.regions.find(this.region)?.open === false ? "closed" : "nearest";
  }

  #failOver() {
    const name = this.destination;
    this.#undecided = false;
    this.regions.record(name, null);
    const { best } = this.regions;
    if (!best) return;
    this.#awaitsWelcome = false;
    this.holding = false;
    this.#move(best, "lost");
    this.#listener.lost((seat, party, queue) => regionLostError(name, seat, party, queue));
  }

  /**
   * Moves to a region on trial. If the connection cannot be made there, the client forgets that
   * region's round trip and goes to the fallback, or else to the next best.
   * @param {Address} region
   * @param {RegionChange["reason"]} reason
   * @param {{transfer?: string, fallback?: Address}} [options]
   */
  #move(region, reason, { transfer, fallback } = {}) {
    const before = { name: this.destination, url: this.gateway.href };
    const failed = () => {
      this.regions.record(region.name, null);
      const next = fallback ?? this.regions.best ?? before;
      this.#unannounced = { reason: "returned", from: region.name };
      this.#connect(next, {});
    };
    this.#unannounced = { reason, from: reason === "lost" ? this.destination : this.region };
    this.#connect(region, { transfer, failed });
  }

  /**
   * @param {{name: string | null, url: string}} region
   * @param {Parameters<Connection["moveTo"]>[1]} move
   */
  #connect({ name, url }, move) {
    this.destination = name;
    this.failover.recovered();
    this.#connection.moveTo(locateGateway(url), move);
    this.events.emit("moved", undefined);
    this.update();
  }

  /**
   * Sets where the next socket and the next request go, without disturbing an open socket.
   * @param {Address} region
   */
  #pointAt({ name, url }) {
    const gateway = locateGateway(url);
    this.destination = name;
    if (gateway.href !== this.gateway.href) this.#connection.gateway = gateway;
  }

  /** Tells the app of a move once the new region has welcomed the player, or at once if no connection is wanted. */
  #announce() {
    const change = this.#unannounced;
    if (!change || !this.destination || (this.#connection.wanted && !this.#connection.ready)) return;
    this.#unannounced = null;
    this.region = this.destination;
    this.#listener.arrived({ region: this.region, ...change });
  }

  #save() {
    const regions = this.regions.list.map(({ name, url }) => ({ name, url }));
    this.#lastVisit.save({ regions, region: this.destination, holding: this.holding });
  }
}
