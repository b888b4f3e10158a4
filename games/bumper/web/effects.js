import { TURN, disc, ring } from "./paint.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Vec } from "../bumper.js" */

const MAX_PARTICLES = 260;
const SHAKE_SECONDS = 0.35;

/**
 * A particle's place follows from its age, so it costs nothing until it is drawn.
 * @typedef {object} Particle
 * @property {"spark" | "confetti" | "wave"} kind
 * @property {Vec} from
 * @property {number} angle
 * @property {number} reach How far it gets, in the pitch's units.
 * @property {string} colour
 * @property {number} born
 * @property {number} life
 */

/** Sparks, confetti, shock waves and the camera's shake. Times are in seconds. */
export class Effects {
  #calm;
  /** @type {Particle[]} */
  #particles = [];
  #shake = { size: 0, at: 0 };

  /** @param {MediaQueryList} calm Matches if the player prefers less motion. Then only waves show. */
  constructor(calm) {
    this.#calm = calm;
  }

  /**
   * @param {Particle["kind"]} kind
   * @param {Vec} from
   * @param {number} now
   * @param {{colours: string[], reach: number, life: number, count?: number}} look
   */
  add(kind, from, now, { colours, reach, life, count = 1 }) {
    if (this.#calm.matches && kind !== "wave") return;
    for (let i = 0; i < count; i++) {
      const luck = kind === "wave" ? 1 : 0.25 + 0.75 * Math.random();
      const [angle, colour] = [Math.random() * TURN, colours[i % colours.length]];
      this.#particles.push({ kind, from, angle, colour, reach: reach * luck, born: now, life: life * (0.6 + 0.4 * luck) });
    }
    this.#particles = this.#particles.slice(-MAX_PARTICLES);
  }

  /**
   * @param {number} size In the pitch's units.
   * @param {number} now
   */
  shake(size, now) {
    if (!this.#calm.matches) this.#shake = { size, at: now };
  }

  /**
   * Returns how far the picture is shaken, in the pitch's units.
   * @param {number} now
   */
  offset(now) {
    const size = this.#shake.size * Math.max(0, 1 - (now - this.#shake.at) / SHAKE_SECONDS);
    return { x: size * Math.sin(now * 71), y: size * Math.cos(now * 53) };
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {number} now
   */
  draw(pen, camera, now) {
    const { scale } = camera;
    this.#particles = this.#particles.filter(({ born, life }) => now - born < life);
    for (const { kind, from, angle, reach, colour, born, life } of this.#particles) {
      const age = Math.max(0, now - born) / life;
      const distance = reach * scale * (1 - (1 - age) ** 3);
      const origin = camera.project(from);
      const [x, y] = [origin.x + Math.cos(angle) * distance, origin.y + Math.sin(angle) * distance];
      pen.globalAlpha = Math.min(1, 2 * (1 - age));
      if (kind === "wave") {
        ring(pen, origin.x, origin.y, distance, scale * 0.16 * (1 - age), colour);
      } else if (kind === "spark") {
        disc(pen, x, y, scale * 0.11 * (1 - age), colour);
      } else {
        const flutter = now * 9 + angle * 40;
        pen.fillStyle = colour;
        pen.fillRect(x, y + age * age * scale, scale * 0.24 * Math.cos(flutter), scale * 0.2 * Math.sin(flutter * 0.7));
      }
    }
    pen.globalAlpha = 1;
  }
}
