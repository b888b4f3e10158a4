// The stars of a crash, and the cheer for a flip. They age by ticks, so they follow the lab's timeline.

import { cartOf } from "./cart.js";
import { disc, label } from "./pen.js";

/** @import { GameEvent, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Derby, State, Vec } from "../game.js" */
/** @import { Pen } from "./pen.js" */

const LIFE_TICKS = 50;
const MOST_EFFECTS = 16;
const SPARKS = 9;

export class Effects {
  /** @type {GameEvent<Derby>[]} */
  #events = [];

  /** @param {Match<Derby>} match */
  constructor(match) {
    match.on("event", (event) => {
      if (event.first) this.#events = [...this.#events.slice(1 - MOST_EFFECTS), event];
      if (event.status === "cancelled") this.#events = this.#events.filter(({ id }) => id !== event.id);
    });
  }

  /** @type {(pen: Pen, state: State, tick: number) => void} */
  draw(pen, state, tick) {
    for (const event of this.#events) {
      const age = (tick - event.tick) / LIFE_TICKS;
      if (age < 0 || age >= 1) continue;
      pen.globalAlpha = 1 - age ** 4;
      if (event.type === "crashed") {
        drawCrash(pen, event.data.at, age);
      } else {
        const { x, y } = cartOf(state, event.data.seat).chassis.pos;
        label(pen, "#ffd23f", "FLIP!", x, y - 2.6 - age, 1);
      }
    }
    pen.globalAlpha = 1;
  }
}

/** @type {(pen: Pen, at: Vec, age: number) => void} */
function drawCrash(pen, { x, y }, age) {
  const reach = 2.4 * Math.sqrt(age);
  for (let i = 0; i < SPARKS; i++) {
    const angle = (2 * Math.PI * i) / SPARKS;
    disc(pen, i % 2 ? "#fff" : "#ffd23f", x + reach * Math.cos(angle), y + reach * Math.sin(angle), 0.22 * (1 - age));
  }
  label(pen, "#fff", "OUCH!", x, y - 1.5 - age, 0.8);
}
