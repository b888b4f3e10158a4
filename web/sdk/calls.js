import { TickyardError } from "./error.js";

/** @import { Connection } from "./connection.js" */
/** @import { Message } from "./protocol.js" */

const MAX_CALLS = 16;
const ANSWER_WITHIN = 15_000; // which may include signing in and connecting

/**
 * @typedef {object} Call
 * @property {{type: string} & Record<string, unknown>} request
 * @property {boolean} sent
 * @property {(outcome: Message | TickyardError) => void} settle
 */

/** Numbered requests that await their answers. None is sent twice, since it may have been served. */
export class Calls {
  #connection;
  #expired;
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #lastID = 0;

  /**
   * @param {Connection} connection
   * @param {() => void} expired A call has been given up.
   */
  constructor(connection, expired) {
    this.#connection = connection;
    this.#expired = expired;
  }

  get pending() {
    return this.#calls.size > 0;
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
      /** @type {Call["settle"]} */
      const settle = (outcome) => {
        clearTimeout(timer);
        this.#calls.delete(id);
        if (outcome instanceof TickyardError) reject(outcome);
        else resolve(outcome);
      };
      const timer = setTimeout(() => {
        settle(new TickyardError("unavailable", "The server did not answer. Try again."));
        this.#expired();
      }, ANSWER_WITHIN);
      this.#calls.set(id, { request: { ...request, id }, sent: false, settle });
    });
  }

  flush() {
    if (!this.#connection.ready) return;
    for (const call of this.#calls.values()) {
      if (!call.sent) this.#connection.send(call.request);
      call.sent = true;
    }
  }

  /** @param {Message} message */
  handle(message) {
    const call = "id" in message && this.#calls.get(message.id ?? 0);
    if (!call) return;
    // Offers have numbers of their own, so an id alone does not make an answer.
    if (message.type === "party" || message.type === "said" || message.type === "assigned") call.settle(message);
    if (message.type === "error" && message.about === call.request.type) call.settle(new TickyardError(message.code, message.message));
  }

  /** Fails the requests whose answers went with the connection. */
  disconnected() {
    for (const call of this.#calls.values()) if (call.sent) call.settle(broken());
  }

  /** @param {TickyardError} error */
  fail(error) {
    for (const call of this.#calls.values()) call.settle(error);
  }
}

export function broken() {
  return new TickyardError("unavailable", "The connection is broken just now. Try again.");
}
