/** @import { Body, Vec } from "../game.js" */

/** Keeps a body in the middle, and backs away as it grows. While there is none, it stays where it was. */
export class Camera {
  centre = { x: 0, y: 0 };
  /** CSS pixels to a unit. */
  scale = 1;
  width = 0;
  height = 0;
  #span = 0;
  #time = 0;

  /**
   * @param {Body} body
   * @param {HTMLElement} element
   * @param {number} time In ms.
   */
  follow({ pos, radius }, element, time) {
    const span = 20 + 6 * radius;
    if (radius > 0) {
      this.centre = pos;
      this.#span = span + ((this.#span || span) - span) * Math.exp((this.#time - time) / 400);
    }
    this.#time = time;
    this.width = element.clientWidth;
    this.height = element.clientHeight;
    this.scale = Math.sqrt(this.width * this.height) / (this.#span || span); // any screen sees the same area
  }

  /** @param {Vec} point */
  project({ x, y }) {
    return { x: this.width / 2 + (x - this.centre.x) * this.scale, y: this.height / 2 + (y - this.centre.y) * this.scale };
  }

  /**
   * @param {Vec} point
   * @param {number} margin
   */
  sees({ x, y }, margin) {
    return Math.abs(x - this.centre.x) < this.width / 2 / this.scale + margin && Math.abs(y - this.centre.y) < this.height / 2 / this.scale + margin;
  }
}
