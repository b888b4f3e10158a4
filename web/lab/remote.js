import { TickyardError, explain } from "../sdk/error.js";

/** @typedef {Record<string, (...args: any[]) => unknown>} Handlers */

/**
 * Has a worker answer each request of a Remote in turn.
 * @param {Handlers} requests
 * @param {string} failure What went wrong if one throws, as the start of a sentence.
 */
export function serve(requests, failure) {
  addEventListener("message", async (/** @type {MessageEvent<{name: string, args: any[]}>} */ { data }) => {
    try {
      postMessage({ value: await requests[data.name](...data.args) });
    } catch (thrown) {
      const { code, message, cause } = explain(thrown, "crashed", failure);
      postMessage({ error: { code, message, cause: String(cause ?? "") } });
    }
  });
}

/**
 * The page's end of a worker. It takes one request at a time.
 * @template {Handlers} Requests
 */
export class Remote {
  #worker;

  /** @param {URL} script A module that calls serve. */
  constructor(script) {
    this.#worker = new Worker(script, { type: "module" });
  }

  /**
   * @template {keyof Requests} Name
   * @param {Name} name
   * @param {Parameters<Requests[Name]>} args
   * @returns {Promise<Awaited<ReturnType<Requests[Name]>>>} It rejects with a TickyardError.
   */
  ask(name, ...args) {
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data: { value, error } }) =>
        error ? reject(new TickyardError(error.code, error.message, error.cause)) : resolve(value);
      this.#worker.onerror = (event) => {
        event.preventDefault();
        reject(new TickyardError("load_failed", `The page's worker did not run: ${event.message ?? "its script did not load"}`));
      };
      this.#worker.postMessage({ name, args });
    });
  }

  /** Ends the worker, even in the middle of a request, which then goes unanswered. */
  close() {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
  }
}
