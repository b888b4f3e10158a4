/** @import { Frame, GameEvent } from "../../../web/sdk/tickyard.js" */
/** @import { State } from "./state.js" */

const MAX_WAITING = 128;

/**
 * Holds each event until what it happened to is drawn at that moment. Other dolls are drawn in the
 * past, and so is an item that has just left their hands.
 */
export class Cues {
  /** @type {GameEvent[]} */
  #waiting = [];

  /** @param {GameEvent} event */
  hear(event) {
    if (event.status === "cancelled") this.#waiting = this.#waiting.filter(({ id }) => id !== event.id);
    // A knock-out is too big to take back.
    else if (event.type === "knockedOut" ? event.status === "confirmed" : event.first) this.#waiting.push(event);
    if (this.#waiting.length > MAX_WAITING) this.#waiting.shift();
  }

  /** @param {Frame<State>} frame The one about to be drawn. */
  due({ tick, state }) {
    /** @type {(event: GameEvent) => boolean} */
    const reached = ({ data, tick: when }) => {
      const body = "item" in data ? state.itemBodies[data.item] : state.bodies[data.seat];
      return tick - body.behind >= when;
    };
    const due = this.#waiting.filter(reached);
    this.#waiting = this.#waiting.filter((event) => !reached(event));
    return due;
  }
}
