import { TickyardError } from "./error.js";
import { ANSWER_WITHIN, PASSING } from "./protocol.js";
import { Retry } from "./retry.js";

/** @import { Connection } from "./connection.js" */
/** @import { Message, Queued } from "./protocol.js" */

/** @typedef {{queue: string, data?: unknown, rematch?: string}} Wish */

// Just after a match, a party's other members hold their seats for a moment longer.
const BUSY_TRIES = 2;

/** A wait for a match, from the request until a seat is assigned or the wait is over. */
export class Ticket {
  /** What the player asked for, or null if their party's leader did. */
  wish;
  /** @type {Queued | null} Null until the gateway has it. */
  queued = null;
  cancelled = false;

  #connection;
  #over;
  #retry = new Retry(500, 4000);
  #busy = 0;

  /**
   * @param {Wish | null} wish
   * @param {Connection} connection
   * @param {(error?: TickyardError) => void} over The wait has ended without a seat.
   */
  constructor(wish, connection, over) {
    this.wish = wish;
    this.#connection = connection;
    this.#over = over;
  }

  /** Sends the request, until the gateway answers. */
  ask() {
    if (!this.wish || this.cancelled) return;
    this.#connection.send({ type: "queue", ...this.wish });
    this.#retry.after(ANSWER_WITHIN, () => this.ask());
  }

  cancel() {
    if (this.cancelled) return;
    this.cancelled = true;
    this.#connection.send({ type: "cancel" });
    this.#retry.after(ANSWER_WITHIN, () => {
      this.#connection.close(); // which withdraws it too
      this.#over();
    });
  }

  /** @param {Message} message */
  handle(message) {
    switch (message.type) {
      case "welcome":
        if (!this.wish) this.#over(); // if the party is still waiting, the gateway says so next
        return;
      case "queued":
        if (this.cancelled) return;
        this.queued = { queue: message.queue, waiting: message.waiting ?? 0, estimate: message.estimate_ms };
        return this.#retry.reset();
      case "cancelled":
        if (this.cancelled) return this.#over();
        // With no code, it answers the cancel of an earlier ticket.
        if (message.code) this.#over(new TickyardError(message.code, message.message ?? ""));
        return;
      case "error":
        if (message.about === "queue") this.#refused(new TickyardError(message.code, message.message));
    }
  }

  /** The gateway withdraws the ticket of a connection that closes. */
  disconnected() {
    this.queued = null;
    this.#retry.reset();
    if (this.cancelled) this.#over();
  }

  close() {
    this.#retry.reset();
  }

  /** @param {TickyardError} error */
  #refused(error) {
    if (this.cancelled) return;
    const passing = PASSING.includes(error.code) || (error.code === "busy" && this.#busy++ < BUSY_TRIES);
    if (!passing) return this.#over(error);
    this.queued = null;
    this.#retry.backOff(() => this.ask());
  }
}
