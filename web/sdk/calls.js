import { TickyardError } from "./error.js";
import { MAX_HOPS } from "./protocol.js";

/** @import { Connection } from "./connection.js" */
/** @import { Detour } from "./detour.js" */
/** @import { Message } from "./protocol.js" */
/** @import { RegionLoader } from "./regionloader.js" */

const MAX_CALLS = 16;
/** In ms. It includes any wait to sign in and connect. */
const CALL_TIMEOUT = 15_000;
const ANSWERS = ["party", "said", "said_party", "assigned", "reported"];
/** The requests that carry the player's round trips, by which a party's region is chosen. */
const WITH_LATENCIES = ["party_create", "party_join"];

/**
 * @typedef {object} Call
 * @property {{type: string} & Record<string, unknown>} request
 * @property {boolean} sent
 * @property {number} hops The `wrong_region` errors that it has had.
 * @property {Detour} [detour] Its way to the region that the last of those named.
 * @property {(outcome: Message | TickyardError) => void} complete
 */

/**
 * @typedef {object} Listener
 * @property {() => void} changed A call may have ended, with no message on the player's own connection.
 * @property {() => boolean} isPlaying Whether the player has a match, which they must not leave for another region.
 * @property {(detour: Detour, answer: Message) => void} servedElsewhere The client must go on in the detour's region, and take the answer there.
 */

/** Numbered requests that await their answers. Only one that went to the wrong region is sent twice, since any other may have been served. */
export class Calls {
  #connection;
  #loader;
  #listener;
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #lastID = 0;

  /**
   * @param {Connection} connection
   * @param {RegionLoader} loader
   * @param {Listener} listener
   */
  constructor(connection, loader, listener) {
    this.#connection = connection;
    this.#loader = loader;
    this.#listener = listener;
  }

  get pending() {
    return this.#calls.size > 0;
  }

  /** Whether a request has yet to be sent. */
  get unsent() {
    return [...this.#calls.values()].some(({ sent }) => !sent);
  }

  /** Whether a request has been sent, and has yet to be answered. */
  get inFlight() {
    return [...this.#calls.values()].some(({ sent }) => sent);
  }

  /**
   * Adds a request, which goes with the next flush.
   * @param {Call["request"]} request
   * @returns {Promise<Message>}
   */
  add(request) {
    return new Promise((resolve, reject) => {
      if (this.#calls.size >= MAX_CALLS) throw new TickyardError("too_fast", `${MAX_CALLS} requests are still unanswered. Wait for them.`);
      const id = ++this.#lastID;
      /** @type {Call["complete"]} */
      const complete = (outcome) => {
        clearTimeout(timer);
        this.#calls.get(id)?.detour?.close();
        this.#calls.delete(id);
        if (outcome instanceof TickyardError) reject(outcome);
        else resolve(outcome);
      };
      const timer = setTimeout(() => {
        complete(new TickyardError("unavailable", "The server did not answer. Try again."));
        this.#listener.changed();
      }, CALL_TIMEOUT);
      this.#calls.set(id, { request: { ...request, id }, sent: false, hops: 0, complete });
    });
  }

  flush() {
    if (!this.#connection.ready) return;
    for (const call of this.#calls.values()) {
      if (call.sent) continue;
      if (WITH_LATENCIES.includes(call.request.type) && this.#loader.router?.regions.gathering) return;
      this.#connection.send(this.#outgoing(call));
      call.sent = true;
    }
  }

  /** @param {Message} message */
  handle(message) {
    const call = "id" in message && this.#calls.get(message.id ?? 0);
    if (!call) return;
    // Offers have numbers of their own, so an id alone does not make an answer.
    if (ANSWERS.includes(message.type)) call.complete(message);
    if (message.type === "error" && message.about === call.request.type) this.#refused(call, message);
  }

  /** Fails the requests whose answers went with the connection. */
  disconnected() {
    for (const call of this.#calls.values()) if (call.sent && !call.detour) call.complete(disconnectedError());
  }

  /** @param {TickyardError} error */
  fail(error) {
    for (const call of this.#calls.values()) call.complete(error);
  }

  /** @param {Call} call */
  #outgoing({ request, hops }) {
    const regions = this.#loader.router?.regions;
    const redirected = hops > 0 || undefined;
    if (!regions || !WITH_LATENCIES.includes(request.type)) return { ...request, redirected };
    regions.refreshIfStale();
    return { ...request, redirected, latency_ms: regions.latencies };
  }

  /**
   * @param {Call} call
   * @param {{code: string, message: string, region?: string, url?: string}} refusal
   */
  #refused(call, { code, message, region, url }) {
    const { router } = this.#loader;
    if (code !== "wrong_region" || !router || !region || !url || call.hops >= MAX_HOPS) return call.complete(new TickyardError(code, message));
    if (this.#listener.isPlaying()) return call.complete(playingError());
    call.hops++;
    call.detour?.close();
    call.detour = undefined;
    if (region === router.destination) {
      call.sent = false;
      return this.flush();
    }
    const detour = router.openDetour({ name: region, url }, () => this.#outgoing(call), (outcome) => this.#detourEnded(call, detour, outcome));
    call.detour = detour;
  }

  /**
   * @param {Call} call
   * @param {Detour} detour
   * @param {Message | TickyardError} outcome
   */
  #detourEnded(call, detour, outcome) {
    if (outcome instanceof TickyardError) {
      call.complete(outcome);
    } else if (outcome.type === "error") {
      this.#refused(call, outcome);
    } else if (this.#listener.isPlaying()) { // The player's own match has begun meanwhile.
      if (outcome.type === "party") detour.connection.send({ type: "party_leave" });
      call.complete(playingError());
    } else {
      this.#listener.servedElsewhere(detour, outcome);
    }
    this.#listener.changed();
  }
}

function playingError() {
  return new TickyardError("busy", "That is in another region. Leave your match before you go there.");
}

export function disconnectedError() {
  return new TickyardError("unavailable", "The connection is broken just now. Try again.");
}
