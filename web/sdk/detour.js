import { TickyardError } from "./error.js";
import { locateGateway } from "./lookup.js";

/** @import { Connection } from "./connection.js" */
/** @import { Message } from "./protocol.js" */

/**
 * One request to another region, on a second connection. The player's own connection is left as
 * it is, so a mistyped party code costs them neither their party nor their ticket.
 */
export class Detour {
  region;
  connection;
  /** @type {Extract<Message, {type: "welcome"}>} It is set before any answer is reported. */
  welcome = /** @type {any} */ (null);

  /**
   * @param {Connection} own
   * @param {{name: string, url: string}} region
   * @param {() => {type: string} & Record<string, unknown>} makeRequest
   * @param {(outcome: Message | TickyardError) => void} ended Is given the answer, or why there is none.
   */
  constructor(own, region, makeRequest, ended) {
    /** @type {unknown} */
    let id;
    this.region = region;
    this.connection = own.openAnother(locateGateway(region.url), {
      message: (message) => {
        if (message.type === "welcome") {
          const request = makeRequest();
          id = request.id;
          this.welcome = message;
          this.connection.send(request);
        } else if ("id" in message && message.id === id) {
          ended(message);
        }
      },
      packet() {},
      broke: () => ended(new TickyardError("unavailable", `That is in the ${region.name.toUpperCase()} region, which cannot be reached just now.`)),
      refused: ended,
    });
  }

  close() {
    this.connection.close();
  }
}
