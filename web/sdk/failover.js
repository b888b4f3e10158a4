import { TickyardError } from "./error.js";
import { probe } from "./latency.js";
import { locateGateway } from "./lookup.js";

/** @import { Connection } from "./connection.js" */
/** @import { Assignment, Party } from "./protocol.js" */
/** @import { Regions } from "./regions.js" */

// All of these are in ms. The Go client has the same timings.

/** A region that has been silent for this long is checked, and again as often while that lasts. */
export const SUSPECT_AFTER = 3000;
/** A socket with no match hears only heartbeats, so its region is checked when one is this late. */
const HEARTBEAT_LATE_BY = 1000;
/**
 * A region is lost if it has not answered this long after another did. The player's own network
 * was up by then, so that cannot be the cause.
 */
const LOST_AFTER = 2000;
const PROBE_EVERY = 500;

/**
 * @typedef {object} Listener
 * @property {() => number} snapshotSilence How long ago a snapshot came on any link, in ms. It is infinite outside a match.
 * @property {() => boolean} isSeated
 * @property {() => void} lost The region is down, and another is open.
 */

/** Finds out that the client's region is down, and tells that from a fault in the player's own network. */
export class Failover {
  #regions;
  #connection;
  #listener;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Promise<void> | null} */
  #checking = null;
  #checkedAt = -Infinity;
  /** @type {number | null} Since when the gateway has refused the player as `unavailable`. */
  #refusingSince = null;

  /**
   * @param {Regions} regions
   * @param {Connection} connection
   * @param {Listener} listener
   */
  constructor(regions, connection, listener) {
    this.#regions = regions;
    this.#connection = connection;
    this.#listener = listener;
  }

  /** Watches for trouble, for as long as the connection is wanted and there is another region to go to. */
  watch() {
    clearTimeout(this.#timer);
    if (!this.#connection.wanted) this.#refusingSince = null;
    if (!this.#connection.wanted || this.#regions.list.length < 2) return;
    const left = Math.max(this.#timeToSuspicion, this.#checkedAt + SUSPECT_AFTER - performance.now());
    if (left > 0) this.#timer = setTimeout(() => this.watch(), left);
    else this.check();
  }

  /** Probes the region, and resolves once it has answered, has been given up, or nothing can be told. */
  check() {
    this.#checking ??= this.#check().finally(() => {
      this.#checking = null;
      this.#checkedAt = performance.now();
      this.watch();
    });
    return this.#checking;
  }

  /** The gateway has refused a hello or a ticket as `unavailable`. */
  refused() {
    this.#refusingSince ??= performance.now();
    this.watch();
  }

  /** The gateway has served the player, or the client has left its region. */
  recovered() {
    this.#refusingSince = null;
  }

  get #silence() {
    return Math.min(this.#connection.gatewaySilence, this.#listener.snapshotSilence());
  }

  get #timeToSuspicion() {
    const hearsOnlyHeartbeats = this.#connection.ready && !this.#listener.isSeated();
    const allowed = hearsOnlyHeartbeats ? this.#connection.heartbeat + HEARTBEAT_LATE_BY : SUSPECT_AFTER;
    const refusingFor = performance.now() - (this.#refusingSince ?? Infinity);
    return Math.min(allowed - this.#silence, SUSPECT_AFTER - refusingFor);
  }

  async #check() {
    if (this.#regions.list.length < 2) return;
    const { gateway } = this.#connection;
    const startedAt = performance.now();
    const isRefusing = this.#refusingSince !== null;

    /** @type {ReturnType<typeof setInterval> | undefined} */
    let prober;
    const answers = new Promise((resolve) => {
      // A gateway that has lost its Redis or its matchmakers still answers, but not as open.
      const ask = () => probe(gateway).then((sample) => sample && (sample.open || !isRefusing) && resolve(false));
      prober = setInterval(ask, PROBE_EVERY);
      ask();
    });
    const outlasted = this.#anotherIsOpen(gateway).then((open) => open && pause(LOST_AFTER).then(() => true));
    const isDown = await Promise.race([answers, outlasted]);
    clearInterval(prober);
    if (!isDown) this.#refusingSince = null; // The next refusal starts the count again.

    const elapsed = performance.now() - startedAt;
    const stillFails = isRefusing ? this.#refusingSince !== null : this.#connection.gatewaySilence >= elapsed;
    const getsSnapshots = this.#listener.snapshotSilence() < LOST_AFTER;
    if (isDown && stillFails && !getsSnapshots && gateway === this.#connection.gateway) this.#listener.lost();
  }

  /**
   * Probes the other regions, and resolves as soon as one has answered that it is open, or none has.
   * @param {URL} own
   */
  #anotherIsOpen(own) {
    const others = this.#regions.list.filter(({ url }) => locateGateway(url).href !== own.href);
    const probes = others.map(async ({ name, url, latency }) => {
      const sample = await probe(url);
      // An earlier round trip is kept, because it is the least of several.
      if (sample) this.#regions.record(name, { latency: latency ?? sample.latency, open: sample.open });
      if (!sample?.open) throw new Error(`${name} is not open`);
    });
    return Promise.any(probes).then(() => true, () => false);
  }
}

/**
 * Says what a player has lost with their region: their match if they had one, or else their party.
 * @param {string | null} region
 * @param {Assignment | null} seat
 * @param {Party | null} party
 * @param {string | undefined} queue The one that the party was waiting in.
 */
export function regionLostError(region, seat, party, queue) {
  const when = `when ${region ? `the ${region.toUpperCase()}` : "its"} region stopped responding`;
  const group = party?.queue ? "private room" : "party";
  const sentences = [];
  if (seat) sentences.push(`The match was cut short ${when}.`);
  // This states the rule. The client cannot know that the region is down for everybody.
  if (seat && !seat.watching) sentences.push("A match that goes down with its region changes no rating.");
  if (party) sentences.push(seat ? `Your ${group} has broken up.` : `Your ${group} broke up ${when}.`);

  const error = new TickyardError("region_lost", sentences.join(" "));
  const isPublic = !party?.queue && !seat?.watching && !seat?.arranged;
  if (isPublic) error.queue = seat?.queue ?? queue;
  return error;
}

/** @param {number} length In ms. */
function pause(length) {
  return new Promise((resolve) => setTimeout(resolve, length));
}
