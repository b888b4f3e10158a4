import { TickyardError } from "./error.js";
import { SUSPECT_AFTER } from "./failover.js";
import { locate, locateGateway } from "./lookup.js";

/** @import { Router } from "./router.js" */

/** Sends HTTP requests to the region that the client is in. One that goes unanswered has that region checked. */
export class RegionalHTTP {
  #router;

  /** @param {Router} router */
  constructor(router) {
    this.#router = router;
  }

  /**
   * Sends a request that changes nothing. If the client moves before the answer comes, it is sent
   * to the new region too, and the first success counts.
   * @template Answer
   * @param {(gateway: URL) => Promise<Answer>} send
   * @returns {Promise<Answer>}
   */
  read(send) {
    let stop = () => {};
    return /** @type {Promise<Answer>} */ (new Promise((resolve, reject) => {
      let attempts = 0;
      const attempt = () => {
        const own = ++attempts;
        this.#watched(send).then(resolve, (error) => own === attempts && reject(error));
      };
      stop = this.#router.events.on("moved", attempt);
      attempt();
    })).finally(stop);
  }

  /**
   * Sends a request only once, since it may have been served even if no answer comes.
   * @template Answer
   * @param {(gateway: URL) => Promise<Answer>} send
   */
  write(send) {
    return this.#watched(send);
  }

  /**
   * Returns where a file that any region has named is in the region that the client is in.
   * @param {string} url
   */
  relocate(url) {
    const { home, regions, gateway } = this.#router;
    const root = [...regions.list.map((region) => locateGateway(region.url)), home].find(({ href }) => url.startsWith(href));
    return root ? locate(gateway, url.slice(root.href.length)) : url;
  }

  /**
   * @template Answer
   * @param {(gateway: URL) => Promise<Answer>} send
   */
  async #watched(send) {
    const { gateway, failover } = this.#router;
    const check = () => gateway.href === this.#router.gateway.href && failover.check();
    const timer = setTimeout(check, SUSPECT_AFTER);
    try {
      return await send(gateway);
    } catch (error) {
      if (!(error instanceof TickyardError) || error.code !== "unavailable") throw error;
      await check();
      this.#router.measure(); // A region that has lost its Redis still answers, and says that it is not open.
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}
