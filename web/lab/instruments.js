import { byId } from "../lobby/page.js";
import { NONE, figuresOf } from "./figures.js";
import { drawRibbon } from "./ribbon.js";
import { Sheet } from "./sheet.js";
import { drawTimeline } from "./timeline.js";
import { drawWire } from "./wire.js";

/** @import { History } from "./history.js" */
/** @import { Moment } from "./moment.js" */

/** All that the page shows of a moment besides the game: figures, packets, ribbon and timeline. */
export class Instruments {
  /** @type {{moment: Moment, history: History, last: number} | null} */
  #shown = null;
  #sheets = ["wire", "ribbon", "chart"].map((id) => new Sheet(byId(id), () => this.#draw()));

  /**
   * @param {Moment} moment
   * @param {History} history
   */
  show(moment, history) {
    if (moment === this.#shown?.moment && history.last === this.#shown.last) return;
    this.#shown = { moment, history, last: history.last };
    const { summary } = moment;
    for (const [name, figure] of Object.entries(figuresOf(summary))) write(`figure-${name}`, String(figure));
    byId("figure-misconfirmed").classList.toggle("alarm", summary.misconfirmed > 0);
    Object.assign(byId("timeline"), { min: history.first, max: history.last, value: summary.ticks });
    this.#draw();
  }

  /** Takes away the last run's figures and pictures. */
  clear() {
    this.#shown = null;
    for (const { id } of byId("figures").querySelectorAll("[id]")) write(id, NONE);
    byId("figure-misconfirmed").classList.remove("alarm");
    for (const sheet of this.#sheets) sheet.clear();
  }

  #draw() {
    if (!this.#shown) return;
    const [wire, ribbon, chart] = this.#sheets;
    const scene = this.#shown.moment.scene();
    drawWire(wire, scene);
    drawRibbon(ribbon, scene);
    drawTimeline(chart, this.#shown.history);
  }
}

/**
 * Changes an element's text only if it differs, since each change costs a layout and undoes a selection.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}
