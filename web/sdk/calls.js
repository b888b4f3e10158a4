import { TickyardError } from "./error.js";

/** @import { Connection } from "./connection.js" */
/** @import { Message } from "./protocol.js" */

const MAX_CALLS = 16;
/** In ms. It includes any wait to sign in and connect. */
const CALL_TIMEOUT = 15_000;

/**
 * @typedef {object} Call
 * @property {{type: string} & Record<string, unknown>} request
 * @property {boolean} sent
 * @property {(outcome: Message | TickyardError) => void} complete
 */

/** Numbered requests that await their answers. None is sent twice, since it may have been served. */
export class Calls {
  #connection;
  #onTimeout;
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #lastID = 0;

  /**
   * @param {Connection} connection
   * @param {() => void} onTimeout A call has been given up.
   */
  constructor(connection, onTimeout) {
    this.#connection = connection;
    this.#onTimeout = onTimeout;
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
      /** @type {Call["complete"]} */
      const complete = (outcome) => {
        clearTimeout(timer);
        this.#calls.delete(id);
        if (outcome instanceof TickyardError) reject(outcome);
        else resolve(outcome);
      };
      const timer = setTimeout(() => {
        complete(new TickyardError("unavailable", "The server did not answer. Try again."));
        this.#onTimeout();
      }, CALL_TIMEOUT);
      this.#calls.set(id, { request: { ...request, id }, sent: false, complete });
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
    if (["party", "said", "assigned", "reported"].includes(message.type)) call.complete(message);
    if (message.type === "error" && message.about === call.request.type) call.complete(new TickyardError(message.code, message.message));
  }

  /** Fails the requests whose answers went with the connection. */
  disconnected() {
    for (const call of this.#calls.values()) if (call.sent) call.complete(disconnectedError());
  }

  /** @param {TickyardError} error */
  fail(error) {
    for (const call of this.#calls.values()) call.complete(error);
  }
}

export function disconnectedError() {
  return new TickyardError("unavailable", "The connection is broken just now. Try again.");
}
