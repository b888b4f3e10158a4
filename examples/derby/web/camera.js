/** @import { Vec } from "../game.js" */
/** @import { Cart } from "./cart.js" */

/** The side, in units, of a square with the area that any screen sees of a cart that stands still. */
const SPAN = 17;
/** The camera looks at where the cart will be in this many ticks. */
const LEAD = 16;

/** Follows a cart. It looks ahead and backs away as the cart speeds up, and pans after a respawn. */
export class Camera {
  centre = { x: 0, y: 0 };
  /** CSS pixels to a unit. */
  scale = 1;
  width = 0;
  height = 0;

  #bounds;
  #speed = 0;
  /** The point that is followed, which trails the cart. @type {Vec | null} */
  #focus = null;
  #time = 0;

  /** @param {{x: number, y: number, width: number, height: number}} bounds The level's. */
  constructor(bounds) {
    this.#bounds = bounds;
  }

  get left() {
    return this.centre.x - this.width / 2 / this.scale;
  }

  get right() {
    return this.centre.x + this.width / 2 / this.scale;
  }

  /**
   * @param {Cart} cart
   * @param {HTMLElement} element
   * @param {number} time In ms.
   */
  follow({ chassis, torso, racer }, element, time) {
    const { pos, vel } = racer.tumbling > 0 ? torso : chassis;
    /** @type {(from: number, to: number, lag: number) => number} */
    const ease = (from, to, lag) => to + (from - to) * Math.exp((this.#time - time) / lag);
    const focus = this.#focus ?? pos;
    this.#focus = { x: ease(focus.x, pos.x, 60), y: ease(focus.y, pos.y, 180) };
    this.#speed = ease(this.#speed, vel.x, 700);
    this.#time = time;

    this.width = element.clientWidth;
    this.height = element.clientHeight;
    this.scale = Math.sqrt(this.width * this.height) / (SPAN * (1 + 1.2 * Math.abs(this.#speed)));
    const halfWidth = this.width / 2 / this.scale;
    const halfHeight = this.height / 2 / this.scale;
    const bounds = this.#bounds;
    const x = this.#focus.x + halfWidth / 5 + LEAD * this.#speed * Math.min(1, halfWidth / 14);
    this.centre = {
      x: Math.max(bounds.x + halfWidth, Math.min(x, bounds.x + bounds.width - halfWidth)),
      y: Math.min(this.#focus.y - 1.8, bounds.y + bounds.height - halfHeight),
    };
  }

  /**
   * Sizes a pen's canvas, and has the pen draw in CSS pixels.
   * @param {CanvasRenderingContext2D} pen
   */
  fit(pen) {
    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.lineCap = "round";
    pen.lineJoin = "round";
  }

  /**
   * Has a pen that draws in CSS pixels draw in units.
   * @param {CanvasRenderingContext2D} pen
   */
  transform(pen) {
    const origin = this.project({ x: 0, y: 0 });
    pen.transform(this.scale, 0, 0, this.scale, origin.x, origin.y);
  }

  /** @param {Vec} point */
  project({ x, y }) {
    return { x: this.width / 2 + (x - this.centre.x) * this.scale, y: this.height / 2 + (y - this.centre.y) * this.scale };
  }

  /**
   * @param {Vec} point
   * @param {number} margin
   */
  sees({ x }, margin) {
    return x > this.left - margin && x < this.right + margin;
  }
}
