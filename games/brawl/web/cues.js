/** @import { Frame, GameEvent } from "../../../web/sdk/tickyard.js" */
/** @import { Brawl } from "../brawl.js" */
/** @import { Footstep } from "./footwork.js" */

/** @typedef {GameEvent<Brawl> | Footstep} Cue Something to show and to sound. */

const MAX_WAITING = 128;

/**
 * Holds each event until what it happened to is drawn at that moment. Other dolls are drawn in the
 * past, and so is an item that has just left their hands.
 */
export class Cues {
  /** @type {GameEvent<Brawl>[]} */
  #waiting = [];

  /** @param {GameEvent<Brawl>} event */
  hear(event) {
    if (event.status === "cancelled") this.#waiting = this.#waiting.filter(({ id }) => id !== event.id);
    // A knock-out is too big to take back.
    else if (event.type === "knockedOut" ? event.status === "confirmed" : event.first) this.#waiting.push(event);
    if (this.#waiting.length > MAX_WAITING) this.#waiting.shift();
  }

  /** @param {Frame<Brawl>} frame The one about to be drawn. */
  due({ tick, state }) {
    /** @type {(event: GameEvent<Brawl>) => boolean} */
    const reached = ({ data, tick: when }) => {
      const body = "item" in data ? state.itemBodies[data.item] : state.bodies[data.seat];
      return tick - body.behind >= when;
    };
    const due = this.#waiting.filter(reached);
    this.#waiting = this.#waiting.filter((event) => !reached(event));
    return due;
  }
}
