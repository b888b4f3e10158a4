import { SPARK, TURN, disc, ring, scatter, star } from "./paint.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Vec } from "../brawl.js" */

const MAX_BURSTS = 40;
const BOLT_LIFE = 12;

/**
 * @typedef {object} Look
 * @property {"fluff" | "stars" | "wave"} kind
 * @property {string[]} colours
 * @property {number} reach How far it spreads, in the world's units.
 * @property {number} size Of one piece.
 * @property {number} life In ticks.
 * @property {number} count
 */

/** Bursts of stuffing, stars and dust. They age by the match's tick, so they stop when it does. */
export class Effects {
  #calm = matchMedia("(prefers-reduced-motion: reduce)");
  /** @type {(Look & {at: Vec, born: number})[]} */
  #bursts = [];
  /** @type {{from: Vec, to: Vec, born: number}[]} */
  #bolts = [];

  /**
   * @param {Vec} from
   * @param {Vec} to
   * @param {number} tick
   */
  addBolt(from, to, tick) {
    this.#bolts = [...this.#bolts.slice(1 - MAX_BURSTS), { from, to, born: tick }];
  }

  /**
   * @param {Look} look
   * @param {Vec} at
   * @param {number} tick
   */
  add(look, at, tick) {
    if (this.#calm.matches && look.kind !== "wave") return;
    this.#bursts = [...this.#bursts.slice(1 - MAX_BURSTS), { ...look, at, born: tick }];
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {number} tick
   */
  draw(pen, camera, tick) {
    this.#bursts = this.#bursts.filter(({ born, life }) => tick >= born && tick < born + life);
    for (const { kind, colours, reach, size, life, count, at, born } of this.#bursts) {
      const age = (tick - born + 1) / life;
      const spread = reach * (1 - (1 - age) ** 3);
      camera.place(pen, at);
      pen.globalAlpha = Math.min(1, 2.5 * (1 - age));
      for (let i = 0; i < count; i++) {
        const [angle, luck] = [((i + scatter(born + i)) / count) * TURN, 0.35 + 0.65 * scatter(born - i)];
        const [x, y] = [Math.cos(angle) * spread * luck, Math.sin(angle) * spread * luck + age * age * reach * 0.3];
        const colour = colours[i % colours.length];
        if (kind === "wave") ring(pen, 0, 0, spread, size * (1.01 - age), colour);
        else if (kind === "stars") star(pen, x, y, size * (1 - age / 2), colour, angle + age * 4);
        else disc(pen, x, y, size * (1.4 - luck) * (1 - age / 2), colour);
      }
    }
    this.#bolts = this.#bolts.filter(({ born }) => tick >= born && tick < born + BOLT_LIFE);
    for (const bolt of this.#bolts) drawBolt(pen, camera, bolt, (tick - bolt.born) / BOLT_LIFE);
    pen.globalAlpha = 1;
  }
}

/**
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {{from: Vec, to: Vec, born: number}} bolt
 * @param {number} age From 0 to 1.
 */
function drawBolt(pen, camera, { from, to, born }, age) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  camera.place(pen, from);
  pen.rotate(Math.atan2(from.y - to.y, to.x - from.x));
  pen.beginPath();
  for (let x = 0.5, side = 1; x < length; x += 0.45, side = -side) pen.lineTo(x, side * 0.2 * scatter(born + x));
  pen.lineTo(length, 0);
  pen.globalAlpha = 1 - age * age;
  for (const [colour, width] of /** @type {const} */ ([[SPARK, 0.2], ["white", 0.07]])) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width * (1.2 - age) });
    pen.stroke();
  }
}
