import { TickyardError } from "./error.js";
import { ANSWER_WITHIN, TEMPORARY } from "./protocol.js";
import { Retry } from "./retry.js";

/** @import { Connection } from "./connection.js" */
/** @import { Message, Queued } from "./protocol.js" */

/** @typedef {{queue: string, data?: unknown, rematch?: string}} QueueRequest */

// Just after a match, a party's other members hold their seats for a moment longer.
const MAX_BUSY_RETRIES = 2;

/** A wait for a match, from the request until a seat is assigned or the wait is over. */
export class Ticket {
  /** What the player asked for, or null if their party's leader did. */
  request;
  /** @type {Queued | null} Null until the gateway has it. */
  queued = null;
  cancelled = false;

  #connection;
  #onEnd;
  #retry = new Retry(500, 4000);
  #busyRetries = 0;

  /**
   * @param {QueueRequest | null} request
   * @param {Connection} connection
   * @param {(error?: TickyardError) => void} onEnd The wait has ended without a seat.
   */
  constructor(request, connection, onEnd) {
    this.request = request;
    this.#connection = connection;
    this.#onEnd = onEnd;
  }

  /** Sends the request, until the gateway answers. */
  ask() {
    if (!this.request || this.cancelled) return;
    this.#connection.send({ type: "queue", ...this.request });
    this.#retry.after(ANSWER_WITHIN, () => this.ask());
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
        if (!this.request) this.#onEnd(); // If the party is still waiting, the gateway says so next.
        return;
      case "queued":
        if (this.cancelled) return;
        this.queued = { queue: message.queue, waiting: message.waiting ?? 0, estimate: message.estimate_ms };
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
    this.#retry.reset();
    if (this.cancelled) this.#onEnd();
  }

  close() {
    this.#retry.reset();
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
