import { TickyardError } from "../sdk/error.js";

/** @import { Requests } from "./worker.js" */

/** The page's end of a worker that runs a lab. It takes one request at a time. */
export class Remote {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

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
        reject(new TickyardError("load_failed", `The lab's worker did not run: ${event.message ?? "its script did not load"}`));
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
