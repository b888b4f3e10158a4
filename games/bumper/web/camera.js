/** @import { Pitch, Vec } from "../bumper.js" */

const SCOREBOARD = 52; // pixels kept clear at the top
const THUMBS = 130; // and at the bottom of an upright phone
const BORDER = 0.55; // of the rail, in the pitch's units
const MAX_PIXELS = 3840 * 2160;

/** Fits the pitch into a window. Points on the screen are in CSS pixels. */
export class Camera {
  /**
   * @param {Pitch} pitch
   * @param {number} width
   * @param {number} height
   * @param {number} team Ours. In a tall window the pitch turns so that it attacks upward.
   */
  constructor(pitch, width, height, team) {
    this.width = width;
    this.height = height;
    this.density = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (width * height)));
    const tall = height > width;
    /** The sine of the pitch's turn, which is a quarter either way or none. */
    this.turn = tall ? (team === 0 ? -1 : 1) : 0;
    const long = 2 * (pitch.half.x + pitch.goalDepth + BORDER);
    const short = 2 * (pitch.half.y + BORDER);
    const [across, down] = tall ? [short, long] : [long, short];
    const room = Math.max(height - SCOREBOARD, 1);
    /** Pixels for each of the pitch's units. A large window has space for the stands. */
    this.scale = Math.min(width / across, room / down) * (Math.min(width, height) > 500 ? 0.93 : 1);
    const spare = room - down * this.scale;
    this.centre = { x: width / 2, y: SCOREBOARD + (room - (tall ? Math.min(spare, THUMBS) : 0)) / 2 };
  }

  /** @param {Vec} direction On the pitch. */
  toScreen({ x, y }) {
    return this.turn ? { x: -y * this.turn, y: x * this.turn } : { x, y };
  }

  /** @param {Vec} direction On the screen. */
  toPitch({ x, y }) {
    return this.turn ? { x: y * this.turn, y: -x * this.turn } : { x, y };
  }

  /** @param {Vec} point On the pitch. */
  project(point) {
    const { x, y } = this.toScreen(point);
    return { x: this.centre.x + x * this.scale, y: this.centre.y + y * this.scale };
  }
}
