import { flatten, store } from "./layout.js";

/** @import { Layout } from "./layout.js" */

/**
 * What the player is doing. A field that is set and cleared again between two
 * ticks keeps its value for one tick, so that no tap is too short to count.
 */
export class Input {
  #layout;
  /**
   * The fields that have been set, by offset. `held` is the present value, `issued` is that of
   * the last tick, and `unsent` is a value other than 0 that no tick has taken yet.
   * @type {Map<number, {size: number, held: number, unsent: number, issued: number}>}
   */
  #scalars = new Map();
  /** @type {Set<number>} Offsets of the presses not yet written. */
  #presses = new Set();

  /** @param {Layout} layout */
  constructor(layout) {
    this.#layout = layout;
  }

  /** @param {unknown} fields Those left out stay as they are. */
  merge(fields) {
    flatten(this.#layout, fields, ({ kind, size }, at, value) => {
      if (kind === "press") {
        if (value) this.#presses.add(at);
        return;
      }
      const scalar = this.#scalars.get(at) ?? { size, held: 0, unsent: 0, issued: 0 };
      scalar.held = value;
      if (value && !scalar.issued) scalar.unsent = value;
      this.#scalars.set(at, scalar);
    });
  }

  /**
   * Writes the input over zeros. A press is written once; the predictor keeps it from there.
   * @param {DataView} memory
   * @param {number} base
   */
  write(memory, base) {
    for (const [at, { size, held, unsent }] of this.#scalars) store(memory, base + at, size, held || unsent);
    for (const at of this.#presses) memory.setUint8(base + at, 1);
    this.#presses.clear();
  }

  /** Notes that a tick has taken what was last written. */
  issued() {
    for (const scalar of this.#scalars.values()) {
      scalar.issued = scalar.held;
      scalar.unsent = 0;
    }
  }
}
