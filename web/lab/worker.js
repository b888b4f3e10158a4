// Keeps a Lab off the page's thread.

import { Lab } from "./lab.js";
import { serve } from "./remote.js";

/** @import { Settings } from "./settings.js" */

/** @typedef {{inputs: object[], commands: {type: string, fields: object}[]}} Orders What the player did since the last step. */

/** @type {Lab} */
let lab;

const requests = {
  /** @param {string} bundle */
  async load(bundle) {
    lab = await Lab.load(bundle);
    return { game: lab.predictor.game, scene: lab.layouts.scene };
  },

  /** @param {Settings} settings */
  start: (settings) => lab.start(settings),

  /** @param {Settings} settings */
  tune: (settings) => lab.tune(settings),

  /**
   * @param {number} ticks
   * @param {Orders} orders
   */
  step(ticks, { inputs, commands }) {
    for (const fields of inputs) lab.predictor.input.merge(fields);
    for (const { type, fields } of commands) lab.predictor.command(type, fields);
    return Array.from({ length: ticks }, () => {
      lab.step();
      return lab.capture();
    });
  },
};

/** @typedef {typeof requests} Requests */

serve(requests, "The lab stopped");
