import { TickyardError } from "./error.js";
import { ANSWER_WITHIN, MAX_HOPS, TEMPORARY } from "./protocol.js";
import { Retry } from "./retry.js";

/** @import { Connection } from "./connection.js" */
/** @import { Message, Queued } from "./protocol.js" */
/** @import { RegionLoader } from "./regionloader.js" */

/** @typedef {{queue: string, data?: unknown, rematch?: string}} QueueRequest */

// Just after a match, a party's other members hold their seats for a moment longer.
const MAX_BUSY_RETRIES = 2;
/** While regions are being measured, a ticket is checked this often for one that it lacks. In ms. */
const CHECK_LATENCIES_EVERY = 1000;

/** A wait for a match, from the request until a seat is assigned or the wait is over. */
export class Ticket {
  /** What the player asked for, or null if their party's leader did. */
  request;
  /** @type {Queued | null} Null until the gateway has it. */
  queued = null;
  /** @type {string | undefined} The queue's name, once it is known. */
  queue;
  cancelled = false;
  /** Whether the request has been sent on the present socket. */
  sent = false;

  #connection;
  #loader;
  #onEnd;
  #retry = new Retry(500, 4000);
  #busyRetries = 0;
  /** The `wrong_region` errors that have been followed. */
  #hops = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #latencyCheck;

  /**
   * @param {QueueRequest | null} request
   * @param {Connection} connection
   * @param {RegionLoader} loader
   * @param {(error?: TickyardError) => void} onEnd The wait has ended without a seat.
   */
  constructor(request, connection, loader, onEnd) {
    this.request = request;
    this.queue = request?.queue;
    this.#connection = connection;
    this.#loader = loader;
    this.#onEnd = onEnd;
  }

  /** Sends the request, until the gateway answers. */
  ask() {
    if (!this.request || this.cancelled) return;
    this.#regions?.refreshIfStale();
    const { latencies, usablePreference } = this.#regions ?? {};
    const redirected = this.#hops > 0 || undefined;
    this.#connection.send({ type: "queue", ...this.request, latency_ms: latencies, region: usablePreference, redirected });
    this.sent = this.#connection.ready;
    this.#retry.after(ANSWER_WITHIN, () => this.ask());
    this.#awaitLateRegions(latencies ?? {});
  }

  /** Counts a `wrong_region` error, and returns whether to follow it. */
  hop() {
    return this.request !== null && !this.cancelled && ++this.#hops <= MAX_HOPS;
  }

  cancel() {
    if (this.cancelled) return;
    this.cancelled = true;
    this.#connection.send({ type: "cancel" });
    this.#retry.after(ANSWER_WITHIN, () => {
      this.#connection.close(); // The gateway withdraws the ticket of a connection that closes.
      this.#onEnd();
    });
  }

  /** @param {Message} message */
  handle(message) {
    switch (message.type) {
      case "welcome":
        this.sent = false;
        if (!this.request) this.#onEnd(); // If the party is still waiting, the gateway says so next.
        return;
      case "queued":
        if (this.cancelled) return;
        this.queue = message.queue;
        this.queued = { queue: message.queue, waiting: message.waiting ?? 0, estimate: message.estimate_ms };
        if (message.rematch) this.queued.rematch = message.rematch;
        return this.#retry.reset();
      case "cancelled":
        if (this.cancelled) return this.#onEnd();
        // With no code, it answers the cancel of an earlier ticket.
        if (message.code) this.#onEnd(new TickyardError(message.code, message.message ?? ""));
        return;
      case "error":
        if (message.about === "queue") this.#refused(new TickyardError(message.code, message.message));
    }
  }

  /** The ticket went with the connection, and must be sent again on the next. */
  disconnected() {
    this.queued = null;
    this.sent = false;
    this.close();
    if (this.cancelled) this.#onEnd();
  }

  close() {
    this.#retry.reset();
    clearTimeout(this.#latencyCheck);
  }

  get #regions() {
    return this.#loader.router?.regions;
  }

  /**
   * Sends the request again if a far region answers after it went. The ticket keeps its place.
   * @param {Record<string, number>} sent
   */
  #awaitLateRegions(sent) {
    clearTimeout(this.#latencyCheck);
    if (!this.#regions?.measuring) return;
    this.#latencyCheck = setTimeout(() => {
      const lacksOne = Object.keys(this.#regions?.latencies ?? {}).some((name) => !Object.hasOwn(sent, name));
      if (lacksOne) this.ask();
      else this.#awaitLateRegions(sent);
    }, CHECK_LATENCIES_EVERY);
  }

  /** @param {TickyardError} error */
  #refused(error) {
    if (this.cancelled) return;
    if (error.code === "busy" && this.#busyRetries < MAX_BUSY_RETRIES) this.#busyRetries++;
    else if (!TEMPORARY.includes(error.code)) return this.#onEnd(error);
    this.queued = null;
    this.#retry.backOff(() => this.ask());
  }
}
