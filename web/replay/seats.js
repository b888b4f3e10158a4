/** @import { Occupant } from "../sdk/tickyard.js" */
/** @import { Seating } from "./file.js" */

/** Who had which seat, at any tick of a replay. */
export class Seats {
  #seatings;
  #passed = -1;
  /** @type {Occupant[]} */
  #roster = [];

  /**
   * @param {Seating[]} seatings Oldest first.
   * @param {number} count Of the game's seats.
   */
  constructor(seatings, count) {
    this.#seatings = seatings.filter(({ seat }) => seat < count);
  }

  /** The seat to follow at first: that of the first person. */
  get first() {
    return (this.#seatings.find(({ player }) => player) ?? this.#seatings[0])?.seat ?? 0;
  }

  /**
   * Returns the same array for as long as nobody comes or goes.
   * @param {number} tick
   */
  at(tick) {
    const later = this.#seatings.findIndex((seating) => seating.tick > tick);
    const passed = later < 0 ? this.#seatings.length : later;
    if (passed === this.#passed) return this.#roster;
    const holders = new Map(this.#seatings.slice(0, passed).map(({ seat, team, player, name, bot }) => [seat, { seat, team, player, name, bot }]));
    this.#passed = passed;
    this.#roster = [...holders.values()].filter(({ player, bot }) => player || bot).sort((a, b) => a.seat - b.seat);
    return this.#roster;
  }
}
