/** @import { Moment } from "./moment.js" */

const MAX_MOMENTS = 1800;
const MAX_BYTES = 64 << 20;

/** A ring of a run's latest moments, by tick. Ticks count from 1. */
export class History {
  /** The newest tick, or 0 before the first. */
  last = 0;
  capacity;

  /** @type {Moment[]} */
  #ring = [];

  /** @param {number} momentBytes A game with a large state gets a shorter ring. */
  constructor(momentBytes) {
    this.capacity = Math.max(1, Math.min(MAX_MOMENTS, Math.floor(MAX_BYTES / momentBytes)));
  }

  /** The oldest tick that is kept. */
  get first() {
    return Math.max(1, this.last - this.capacity + 1);
  }

  /** @param {Moment} moment That of the next tick. */
  add(moment) {
    this.#ring[this.last++ % this.capacity] = moment;
  }

  /** @param {number} tick */
  at(tick) {
    return tick >= this.first && tick <= this.last ? this.#ring[(tick - 1) % this.capacity] : undefined;
  }
}
