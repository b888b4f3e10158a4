/** @import { Pen } from "./paint.js" */
/** @import { Vec } from "../brawl.js" */

// What must be in sight, in the world's units.
const HALF_WIDTH = 14.5;
const TOP = 12.2;
const BOTTOM = -2;
const NARROW = 14; // the width that an upright phone shows

const SCOREBOARD = 48; // pixels kept clear at the top
const MAX_PIXELS = 2560 * 1440;

/** Fits the workshop into a window. A tall window shows a part of it, around the player's doll. */
export class Camera {
  /** The world's x in the middle of the window. */
  x = 0;

  /**
   * @param {number} width In CSS pixels.
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.density = Math.min(devicePixelRatio, 2, Math.sqrt(MAX_PIXELS / (width * height)));
    const room = height - SCOREBOARD;
    /** Pixels for each of the world's units. */
    this.scale = Math.min(width / (height > width ? NARROW : 2 * HALF_WIDTH), room / (TOP - BOTTOM));
    /** How far down the window the bench's top is. Thumbs get most of any spare room. */
    this.floor = SCOREBOARD + TOP * this.scale + (room - (TOP - BOTTOM) * this.scale) * 0.4;
    /** How far x can go either way. */
    this.travel = Math.max(0, HALF_WIDTH - width / this.scale / 2);
  }

  /**
   * Keeps no memory of earlier frames, so that any frame can be drawn at any time.
   * @param {Vec} point
   */
  follow(point) {
    this.x = Math.max(-this.travel, Math.min(point.x, this.travel));
  }

  /**
   * Returns where a point of the world is in the window, in CSS pixels.
   * @param {Vec} point
   */
  project({ x, y }) {
    return { x: this.width / 2 + (x - this.x) * this.scale, y: this.floor - y * this.scale };
  }

  /**
   * Moves a pen's origin to a point of the world, with y pointing down.
   * @param {Pen} pen
   * @param {Vec} point
   * @param {number} unit The CSS pixels in one of the pen's units.
   */
  place(pen, point, unit = this.scale) {
    const { x, y } = this.project(point);
    pen.setTransform(unit * this.density, 0, 0, unit * this.density, x * this.density, y * this.density);
  }
}
